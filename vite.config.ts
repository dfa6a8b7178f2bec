import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { crx, type ManifestV3Export } from "@crxjs/vite-plugin";
import { zipSync } from "fflate";
import { defineConfig, type Plugin, type UserConfig } from "vite";
import manifest from "./manifest.json" with { type: "json" };
import pkg from "./package.json" with { type: "json" };

const TOOLBAR = "src/extension/toolbar.ts";

/** What each browser's manifest has beyond manifest.json. */
const MANIFESTS = {
  chrome: {
    minimum_chrome_version: "124",
    background: { service_worker: TOOLBAR, type: "module" },
  },
  firefox: {
    background: { scripts: [TOOLBAR] },
    browser_specific_settings: {
      gecko: { id: "@coldbyte", strict_min_version: "140.0", data_collection_permissions: { required: ["none"] } },
    },
  },
};

/** Packs the built extension as its store wants it. */
const zip = (browser: string): Plugin => ({
  name: "zip",
  closeBundle() {
    const paths = readdirSync(`dist/${browser}`, { recursive: true, encoding: "utf8" });
    const files = paths
      .filter((path) => statSync(`dist/${browser}/${path}`).isFile())
      .map((path) => [path.replaceAll("\\", "/"), readFileSync(`dist/${browser}/${path}`)]);
    const archive = `dist/coldbyte-${pkg.version}-${browser}.zip`;
    writeFileSync(archive, zipSync(Object.fromEntries(files)));
    console.log(archive);
  },
});

const extension = (browser: keyof typeof MANIFESTS): UserConfig => ({
  plugins: [
    crx({ browser, manifest: { ...manifest, version: pkg.version, ...MANIFESTS[browser] } as ManifestV3Export }),
    process.argv.includes("--zip") && zip(browser),
  ],
  build: {
    outDir: `dist/${browser}`,
    modulePreload: false,
    license: { fileName: "licenses.md" },
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      // The manifest names none of these. As an input, the worker shares code and a list of licences with the pages.
      input: {
        panel: "src/extension/panel.html",
        page: "src/extension/page.html",
        worker: "src/worker/worker.ts",
      },
      output: { entryFileNames: ({ name }) => (name === "worker" ? "worker.js" : "assets/[name]-[hash].js") },
    },
  },
});

/** The command line and the library, with their dependencies bundled so that they start quickly. */
const node: UserConfig = {
  publicDir: false,
  ssr: { noExternal: true, external: ["puppeteer-core"] },
  build: {
    ssr: true,
    target: "node20",
    outDir: "dist/node",
    rolldownOptions: {
      input: { cli: "src/cli/main.ts", index: "src/index.ts", "recorder-worker": "src/recorder/worker.ts" },
    },
  },
};

/** The demo's page, under the fixed names that its server knows. Not minified, so that call stacks read well. */
const demo: UserConfig = {
  root: "src/demo/page",
  publicDir: false,
  build: {
    outDir: "../../../dist/demo",
    emptyOutDir: true,
    minify: false,
    chunkSizeWarningLimit: 4000,
    rolldownOptions: { output: { entryFileNames: "app.js", assetFileNames: "app[extname]", codeSplitting: false } },
  },
};

const targets: Record<string, UserConfig> = { chrome: extension("chrome"), firefox: extension("firefox"), node, demo };

export default defineConfig(({ mode }) => targets[mode] ?? {});

import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { runInNewContext } from "node:vm";
import { crx, type ManifestV3Export } from "@crxjs/vite-plugin";
import { zipSync } from "fflate";
import { build, defineConfig, type Plugin, type Rolldown, type UserConfig } from "vite";
import manifest from "./manifest.json" with { type: "json" };
import pkg from "./package.json" with { type: "json" };

const TOOLBAR = "src/extension/toolbar.ts";

/** What each browser's manifest has beyond manifest.json. */
const MANIFESTS = {
  chrome: {
    minimum_chrome_version: "150",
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
function zip(browser: string): Plugin {
  let folder = "";
  return {
    name: "zip",
    configResolved({ build }) {
      folder = build.outDir;
    },
    closeBundle() {
      const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
        .filter((path) => statSync(`${folder}/${path}`).isFile())
        .map((path) => [path.replaceAll("\\", "/"), readFileSync(`${folder}/${path}`)]);
      const archive = `${dirname(folder)}/coldbyte-${pkg.version}-${browser}.zip`;
      writeFileSync(archive, zipSync(Object.fromEntries(files)));
      console.log(archive);
    },
  };
}

/** Gives `import text from "./file.ts?script-text"`: that file with all that it imports, as one script to evaluate. */
const asScript: Plugin = {
  name: "as-script",
  enforce: "pre",
  async load(id) {
    if (!id.endsWith("?script-text")) return;
    const lib = { entry: id.replace("?script-text", ""), name: "script", formats: ["iife" as const] };
    const built = await build({ configFile: false, logLevel: "warn", build: { write: false, minify: false, lib } });
    const [chunk] = (built as Rolldown.RolldownOutput[])[0]?.output ?? [];
    for (const file of chunk?.moduleIds ?? []) this.addWatchFile(file);
    return `export default ${JSON.stringify(chunk?.code)}`;
  },
};

const UNUSED = /^(extractors|description|price_comments|pricing_urls|context_window|name)$/;

/**
 * The price list is a megabyte of object literals, which take a third of a short command's time to compile. As JSON in
 * strings, each provider's models are parsed when they are first asked for.
 */
const lazyPrices: Plugin = {
  name: "lazy-prices",
  transform: {
    filter: { id: /genai-prices\/dist\/index\.js$/ },
    handler(code) {
      const [literal = ""] = /(?<=^const \w+ = )\[\n[\s\S]*?\n\]/.exec(code) ?? this.error("The price list has moved.");
      const asSource = (value: unknown) =>
        `JSON.parse(${JSON.stringify(JSON.stringify(value, (key, field) => (UNUSED.test(key) ? undefined : field))).replace(/[^\0-~]/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`)})`;
      const providers = (runInNewContext(literal) as { models: object[] }[]).map(
        ({ models, ...rest }) =>
          `{ ...${asSource(rest)}, get models() { return (this.parsed ??= ${asSource(models)}); } }`,
      );
      return { code: code.replace(literal, () => `[${providers.join()}]`), map: null };
    },
  },
};

const extension = (browser: keyof typeof MANIFESTS): UserConfig => ({
  plugins: [
    asScript,
    lazyPrices,
    crx({ browser, manifest: { ...manifest, version: pkg.version, ...MANIFESTS[browser] } as ManifestV3Export }),
    process.argv.includes("--zip") && zip(browser),
  ],
  build: {
    outDir: `dist/${browser}`,
    modulePreload: false,
    license: { fileName: "licenses.md" },
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      // The manifest names none of these. As an input, a worker shares code and a list of licences with the pages.
      input: {
        panel: "src/extension/panel.html",
        page: "src/extension/page.html",
        worker: "src/worker/worker.ts",
        "source-worker": "src/extension/source/worker.ts",
      },
      output: { entryFileNames: ({ name }) => (name.endsWith("worker") ? "[name].js" : "assets/[name]-[hash].js") },
    },
  },
});

/** The command line and the library, with their dependencies bundled so that they start quickly. */
const node: UserConfig = {
  plugins: [lazyPrices],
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

/** Keeps packages out of a source map, which they would make larger than the bundle. */
const mapOwnCodeOnly: Plugin = {
  name: "map-own-code-only",
  transform: { filter: { id: /node_modules/ }, handler: (code) => ({ code, map: { mappings: "" } }) },
};

/** The demo's page, under the fixed names that its server knows. Not minified, so that call stacks read well. */
const demo: UserConfig = {
  plugins: [mapOwnCodeOnly],
  root: "src/demo/page",
  publicDir: false,
  build: {
    outDir: "../../../dist/demo",
    emptyOutDir: true,
    minify: false,
    sourcemap: "inline",
    chunkSizeWarningLimit: 4000,
    rolldownOptions: { output: { entryFileNames: "app.js", assetFileNames: "app[extname]", codeSplitting: false } },
  },
};

const targets: Record<string, UserConfig> = { chrome: extension("chrome"), firefox: extension("firefox"), node, demo };

export default defineConfig(({ mode }) => targets[mode] ?? {});

import { build } from "vite";
import { ensureBrowser } from "../../src/cli/browser/install.ts";
import { fetchOldChromium } from "./old-chromium.ts";

export async function setup() {
  ensureBrowser();
  fetchOldChromium();
  await build({
    configFile: false,
    logLevel: "error",
    publicDir: false,
    define: { "process.env.NODE_ENV": '"production"' },
    build: {
      outDir: "dist/test",
      lib: { entry: "test/support/sdk-page.ts", formats: ["es"], fileName: "app" },
      rolldownOptions: { output: { codeSplitting: false } },
    },
  });
}

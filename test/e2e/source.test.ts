import { once } from "node:events";
import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as esbuild from "esbuild";
import * as vite from "vite";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import webpack from "webpack";
import { until } from "../support/devtools.ts";
import { firefoxPath, inspectInFirefox } from "../support/firefox.ts";
import { prose } from "../ui/captures.ts";
import { row, tab, test, violations } from "./panel-support.ts";

const APP = {
  "package.json": `{ "name": "shop" }`,
  "node_modules/sdk/index.js": `export async function create(body) {
  await new Promise((resolve) => setTimeout(resolve));
  return (await fetch("/v1/messages", { method: "POST", body: JSON.stringify(body) })).json();
}`,
  "src/policy.js": `export const POLICY = ${JSON.stringify(prose(1, 150))};`,
  "src/prompt.js": `import { POLICY } from "./policy.js";

// Current time: \${now} comes first.
export function buildSystem(second) {
  const now = new Date(Date.UTC(2027, 0, 4, 10, 0, second)).toISOString();
  return \`You are Acme's support agent.
Current time: \${now}

\${POLICY}\`;
}`,
  "src/chat.js": `import { create } from "sdk";
import { buildSystem } from "./prompt.js";

export async function askClaude(second) {
  const system = [{ type: "text", text: buildSystem(second), cache_control: { type: "ephemeral" } }];
  const messages = [{ role: "user", content: "Hello" }];
  await create({ model: "claude-sonnet-4-6", max_tokens: 64, system, messages });
}`,
  "src/main.js": `import { askClaude } from "./chat.js";

window.converse = async () => {
  for (const second of [1, 2]) await askClaude(second);
};`,
};

const BUNDLERS = {
  esbuild: () =>
    esbuild.build({
      entryPoints: [join(root, "src/main.js")],
      outfile: join(root, "esbuild/main.js"),
      bundle: true,
      minify: true,
      sourcemap: true,
    }),
  vite: () =>
    vite.build({
      root,
      configFile: false,
      logLevel: "error",
      build: {
        outDir: "vite",
        sourcemap: true,
        rolldownOptions: { input: join(root, "src/main.js"), output: { entryFileNames: "main.js" } },
      },
    }),
  webpack: () =>
    new Promise((resolve, reject) => {
      const options = { context: root, entry: "./src/main.js", mode: "production", devtool: "source-map" };
      webpack({ ...options, output: { path: join(root, "webpack") } }, (error) => (error ? reject(error) : resolve()));
    }),
};

const usage = { input_tokens: 4, cache_creation_input_tokens: 3000, cache_read_input_tokens: 0, output_tokens: 5 };
const asked = [];
const server = createServer(async ({ url, method }, response) => {
  asked.push(url);
  const send = (type, body) => response.writeHead(200, { "content-type": type }).end(body);
  if (method === "POST") return send("application/json", JSON.stringify({ type: "message", content: [], usage }));
  if (url.endsWith("/"))
    return send("text/html", `<link rel=icon href=data:,><script src="main.js?ver=6.4.2"></script>`);
  send("text/javascript", await readFile(join(root, url.split("?")[0])).catch(() => ""));
});
let root: string;
const urlOf = (bundler) => `http://127.0.0.1:${server.address().port}/${bundler}/`;

beforeAll(async () => {
  root = await realpath(await mkdtemp(join(tmpdir(), "coldbyte-test-")));
  for (const [path, text] of Object.entries(APP)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
  await Promise.all([
    ...Object.values(BUNDLERS).map((bundle) => bundle()),
    once(server.listen(0, "127.0.0.1"), "listening"),
  ]);
});

afterAll(async () => {
  server.close().closeAllConnections();
  await rm(root, { recursive: true });
});

const CURSOR = `(async () => {
  const { SourcesPanel } = await import("./panels/sources/sources.js");
  const view = SourcesPanel.SourcesPanel.instance().sourcesView().currentSourceFrame();
  const { doc, selection } = view.textEditor.state;
  const { number, text } = doc.lineAt(selection.main.head);
  return view.uiSourceCode().name() + ":" + number + " " + text.trim();
})()`;

test("a miss in a minified bundle leads to the original line, for esbuild, Vite and webpack", async ({ user }) => {
  const { page, devtools, panel } = user.tab;
  async function opens(link, line) {
    await user.click(link);
    await expect.poll(() => devtools.evaluate(CURSOR).catch(String)).toContain(line);
    await user.tab.show();
  }

  for (const bundler of Object.keys(BUNDLERS)) {
    await page.goto(urlOf(bundler));
    await user.click("#clear");
    await user.sees("#session").toBe("New session");
    await page.evaluate("converse()");
    await user.click(row(2), tab("diff"));
    await user.sees(".details .built-at").toBe("Built at prompt.js:7");
    await opens(".details .built-at button", "prompt.js:7 Current time: $");

    asked.length = 0;
    await user.click(tab("initiator"));
    await user.seesEach(".frames td").toEqual(["askClaude", "chat.js:7", "window.converse", "main.js:4"]);
    await user.sees(".all-frames tbody tr:first-child").toBe("createindex.js:3");
    expect(asked).toEqual([`/${bundler}/main.js.map`]);
    await opens(".frames button", "chat.js:7 await create(");
  }
  expect(await violations(panel)).toEqual([]);

  await page.goto(user.api.url);
  await user.click(row(1));
  await user.sees(".unmapped").toMatch(/^main.js: No inspected page lists/);
  expect(await panel.$(".frames button")).toBeNull();
});

test.skipIf(!firefoxPath)("Firefox shows the same places, and cannot open them", async () => {
  const firefox = await inspectInFirefox(urlOf("esbuild"));
  onTestFinished(firefox.close);
  const sees = (selector) =>
    expect.poll(() => firefox.inPanel(`[...document.querySelectorAll("${selector}")].map((one) => one.textContent)`));
  await firefox.show();
  await until(() => firefox.inPage(`return Symbol.for("coldbyte.read") in window`));
  await firefox.inPage("await window.converse()");
  await firefox.click(row(2));
  await sees(".details .built-at").toEqual(["Built at prompt.js:7"]);
  await firefox.click(tab("initiator"));
  await sees(".frames tr:nth-child(-n+2) td").toEqual(["askClaude", "chat.js:7", "window.converse", "main.js:4"]);
  await sees(".frames button").toEqual([]);
});

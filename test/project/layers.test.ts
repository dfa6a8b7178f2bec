import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";

const BIOME = createRequire(import.meta.url).resolve("@biomejs/biome/bin/biome");

/** The layers that each layer may import. */
const ARROWS = {
  core: [],
  capture: ["core"],
  store: ["core", "capture"],
  figures: ["core"],
  export: ["core", "capture", "figures"],
  ui: ["core", "figures", "export"],
  recorder: ["core", "capture"],
  worker: ["core", "capture", "store", "export", "ui"],
  demo: ["recorder"],
  extension: ["core", "capture", "store", "worker", "ui", "recorder"],
  cli: ["core", "capture", "export", "recorder", "demo"],
};
const LAYERS = Object.keys(ARROWS);
const RUN_IN_BROWSER = ["core", "capture", "store", "figures", "export", "ui", "worker", "extension"];
/** Each part of core may import those before it. `present` turns the result into words, and knows nothing else. */
const STAGES = [
  "common",
  "contract",
  "providers",
  "read",
  "relate",
  "simulate",
  "explain",
  "plan",
  "report",
  "present",
];
const IMPURE = ["document.title", "window.name", "fetch('')", "process.env", "Buffer.from('')", "performance.now()"];
const UNREPEATABLE = ["Date.now()", "new Date()", "Math.random()"];

const importing = (path: string) => `export * from "${path}";`;
const using = (expression: string) => `export const value = ${expression};`;

const cases = [
  ...LAYERS.flatMap((layer) => [
    ...LAYERS.filter((other) => other !== layer).map((other) => ({
      layer,
      code: importing(`../../${other}/file.ts`),
      allowed: ARROWS[layer].includes(other),
    })),
    { layer, code: importing("webextension-polyfill"), allowed: layer === "extension" },
    { layer, code: using("chrome.runtime"), allowed: layer === "extension" },
    { layer, code: `import fs from "node:fs"; ${using("fs")}`, allowed: !RUN_IN_BROWSER.includes(layer) },
  ]),
  ...STAGES.flatMap((stage, i) => [
    ...STAGES.map((other, j) => ({
      layer: `core/${stage}`,
      code: importing(`../../${other}/file.ts`),
      allowed: j === i || j < (stage === "present" ? 2 : i),
    })),
    ...["../../../ui/file.ts", "../../analysis.ts", "preact", "idb"].map((path) => ({
      layer: `core/${stage}`,
      code: importing(path),
      allowed: false,
    })),
    { layer: `core/${stage}`, code: using("Date.now() + document.title"), allowed: false },
  ]),
  ...[...IMPURE, ...UNREPEATABLE].map((expression) => ({ layer: "core", code: using(expression), allowed: false })),
  { layer: "core", code: using("new Date(0)"), allowed: true },
  { layer: "core", code: using('import("../../ui/file.ts")'), allowed: false },
  { layer: "core", code: 'export type { Host } from "../../ui/file.ts";', allowed: false },
  { layer: "core", code: importing("preact"), allowed: false },
].map((one, i) => ({ ...one, file: `planted-${i}.ts` }));

const project = mkdtempSync(join(tmpdir(), "coldbyte-layers-"));
let complaints = "";

beforeAll(() => {
  for (const name of ["biome.json", "pure.grit", ".gitignore"]) cpSync(name, join(project, name));
  for (const { layer, code, file } of cases) {
    mkdirSync(join(project, "src", layer, "deep"), { recursive: true });
    writeFileSync(join(project, "src", layer, "deep", file), code);
  }
  const args = [BIOME, "lint", "--reporter=github", "--diagnostic-level=error", "--max-diagnostics=none", "src"];
  complaints = spawnSync(process.execPath, args, { cwd: project, encoding: "utf8" }).stdout;
});

afterAll(() => rmSync(project, { recursive: true }));

test.each(cases)("in $layer, $code is allowed: $allowed", ({ file, allowed }) => {
  expect(complaints.includes(file)).toBe(!allowed);
});

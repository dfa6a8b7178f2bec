import { cpus, totalmem } from "node:os";

const PARTS = {
  capture: () => import("./capture.ts"),
  "command-line": () => import("./command-line.ts"),
  inputs: () => import("./inputs.ts"),
  panel: () => import("./panel.ts"),
  plan: () => import("./plan.ts"),
  recorder: () => import("./recorder.ts"),
  "recorder-files": () => import("./recorder-files.ts"),
  "recorder-kill": () => import("./recorder-kill.ts"),
};

const asked = process.argv.slice(2).filter((name) => name in PARTS);
const figure = (value, unit) => `${Number(value.toPrecision(3))}${unit === "×" || !unit ? (unit ?? "") : ` ${unit}`}`;

console.log(
  `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}\n`,
);
console.log("| Measure | Result | Target | |\n|---|--:|--:|---|");
for (const part of asked.length ? asked : Object.keys(PARTS)) {
  for (const { name, value, unit, limit } of await (await PARTS[part]()).measure()) {
    const target = limit === undefined ? " |" : `≤ ${figure(limit, unit)} | ${value <= limit ? "met" : "**missed**"}`;
    console.log(`| ${name} | ${figure(value, unit)} | ${target} |`);
  }
}

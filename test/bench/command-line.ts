import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { builtPath } from "../../src/built.ts";
import { median } from "../../src/core/common/lists.ts";
import { agentRun, agentRuns, manyThreads, restampedRun, writeHar } from "./sessions.ts";

const BASELINE = `const har = JSON.parse(require("node:fs").readFileSync(process.argv[1], "utf8"));
for (const { request } of har.log.entries) JSON.parse(request.postData.text);`;
const PEAK = 'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS));';

/** Reading extra certificates would slow every Node start alike, and flatter the ratios. */
const { NODE_EXTRA_CA_CERTS: _certificates, ...env } = process.env;

function node(args) {
  const started = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, {
    env,
    stdio: ["ignore", "ignore", "pipe"],
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(stderr);
  return { ms: performance.now() - started, stderr };
}

export const baselineMs = (path) => node(["-e", BASELINE, path]).ms;

const coldbyte = (...args) => [builtPath("node", "cli.js"), ...args];

/** Runs the two by turns, so that a noisy moment slows both. */
const ratio = (args, reference, rounds) =>
  median(Array.from({ length: rounds }, () => node(args).ms / node(reference).ms));

export async function measure() {
  const folder = mkdtempSync(join(tmpdir(), "coldbyte-bench-"));
  const har = (name, entries) => writeHar(join(folder, `${name}.har`), entries);
  const megabytes = (path) => `${Math.round(statSync(path).size / 1e6)} MB`;
  const againstBaseline = (name, path, limit, args = ["analyze", path]) => ({
    name: `${name} (${megabytes(path)}), against the baseline`,
    value: ratio(coldbyte(...args), ["-e", BASELINE, path], 5),
    unit: "×",
    limit,
  });
  try {
    const large = har("large", agentRun());
    const ten = har("ten", agentRuns(10));
    const report = join(folder, "report.html");
    writeFileSync(join(folder, "peak.cjs"), PEAK);
    return [
      { name: "Baseline on the large session", value: median([1, 2, 3].map(() => baselineMs(large))), unit: "ms" },
      againstBaseline("analyze, large session", large, 1.25),
      againstBaseline("analyze, with a clock", har("clock", agentRun({ clock: true })), 2),
      ...["chat", "responses", "gemini"].map((api) =>
        againstBaseline(`analyze, as ${api}`, har("other", agentRun({ api, seed: 7 })), 1.25),
      ),
      againstBaseline("analyze, every message changed on every turn", har("other", restampedRun(200))),
      againstBaseline("report to HTML", large, undefined, ["report", large, "-o", report]),
      { name: "Size of that report", value: statSync(report).size / 1e6, unit: "MB", limit: 1 },
      {
        name: `analyze, ten runs (${megabytes(ten)}), against one`,
        value: ratio(coldbyte("analyze", ten), coldbyte("analyze", large), 3),
        unit: "×",
        limit: 12,
      },
      {
        name: "Peak memory on ten runs",
        value:
          (Number(/peak (\d+)/.exec(node(["-r", join(folder, "peak.cjs"), ...coldbyte("analyze", ten)]).stderr)[1]) *
            1024) /
          1e6,
        unit: "MB",
        limit: 400,
      },
      {
        name: "analyze, 10,000 requests in 500 threads, against 1,000 in 50",
        value: ratio(
          coldbyte("analyze", har("many", manyThreads(10_000, 500))),
          coldbyte("analyze", har("few", manyThreads(1000, 50))),
          3,
        ),
        unit: "×",
        limit: 12,
      },
      {
        name: "analyze, small file, against node -e 0",
        value: ratio(coldbyte("analyze", har("small", agentRun({ turns: 4 }))), ["-e", "0"], 21),
        unit: "×",
        limit: 3,
      },
    ];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { builtPath } from "../../src/built.ts";
import { median } from "../../src/core/common/lists.ts";
import { agentRun, restampedRun, writeHar } from "./sessions.ts";
import { SHAPES } from "./shapes.ts";

const BASELINE = `const har = JSON.parse(require("node:fs").readFileSync(process.argv[1], "utf8"));
for (const { request } of har.log.entries) if (request.postData) JSON.parse(request.postData.text);`;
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

/** The fastest peer's time on each shape, against the same baseline. Shapes that it has no figure for must stay under 2. */
const PEER = {
  append: 1.5,
  window: 2.1,
  screenshots: 1.6,
  transcript: 0.8,
  document: 0.8,
  "document-clock": 0.9,
  rag: 1.4,
  oneshot: 2.9,
  eval: 2.7,
};
const SCALE = 10;

export async function measure() {
  const folder = mkdtempSync(join(tmpdir(), "coldbyte-bench-"));
  const path = (name) => join(folder, name);
  writeFileSync(path("peak.cjs"), PEAK);
  const peakOf = (args) => (Number(/peak (\d+)/.exec(node(["-r", path("peak.cjs"), ...args]).stderr)[1]) * 1024) / 1e6;
  const times = (name, value, limit) => ({ name, value, unit: "×", limit });

  function measureShape([name, make]) {
    const [large, small] = [writeHar(path("large.har"), make(SCALE)), writeHar(path("small.har"), make(1))];
    const analyze = coldbyte("analyze", large);
    const baseline = ["-e", BASELINE, large];
    // Most shapes grow with the square of their scale.
    const growth = statSync(large).size / statSync(small).size;
    return [
      times(
        `${name} (${Math.round(statSync(large).size / 1e6)} MB): analyze`,
        ratio(analyze, baseline, 5),
        PEER[name] ?? 2,
      ),
      { name: `${name}: peak memory`, value: peakOf(analyze), unit: "MB", limit: 300 },
      times(`${name}: time for ten times the input`, (10 / growth) * ratio(analyze, coldbyte("analyze", small), 1), 12),
      times(`${name}: report to HTML`, ratio(coldbyte("report", large, "-o", path("out.html")), baseline, 1)),
      times(`${name}: report to JSON`, ratio(coldbyte("report", large, "-o", path("out.json")), baseline, 1)),
      times(`${name}: fix`, ratio(coldbyte("fix", large, "-o", path("out.har")), baseline, 1)),
    ];
  }

  try {
    const worst = writeHar(path("worst.har"), restampedRun(200));
    const tiny = writeHar(path("tiny.har"), agentRun({ turns: 4 }));
    return [
      ...Object.entries(SHAPES).flatMap(measureShape),
      times(
        "Every message changed on every turn: analyze",
        ratio(coldbyte("analyze", worst), ["-e", BASELINE, worst], 3),
      ),
      times("A small file: analyze, against node -e 0", ratio(coldbyte("analyze", tiny), ["-e", "0"], 21), 3),
    ];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { builtPath } from "../../src/built.ts";
import { median } from "../../src/core/common/lists.ts";
import {
  genAi,
  jsonLines,
  pair,
  playwrightZip,
  pollyEntry,
  proxyRecord,
  sessionLines,
  span,
  traces,
} from "../capture/formats.ts";
import { scenario } from "../support/scenario.ts";
import { writeHar } from "./sessions.ts";

const TURNS = 300;
const PEAK = 'data:text/javascript,process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))';

function analyze(...args) {
  const started = performance.now();
  const command = ["--import", PEAK, builtPath("node", "cli.js"), "analyze", ...args];
  const { stdout, stderr } = spawnSync(process.execPath, command, { env: {}, encoding: "utf8" });
  if (!stdout.includes(`${TURNS} requests`)) throw new Error(stdout + stderr);
  return { ms: performance.now() - started, megabytes: (Number(/peak (\d+)/.exec(stderr)[1]) * 1024) / 1e6 };
}

/** One agent run that grows to 1 MB a request, through every reader, against the same run as a HAR. */
export async function measure() {
  const folder = mkdtempSync(join(tmpdir(), "coldbyte-bench-"));
  const run = scenario("anthropic", { tools: 24, system: 14_000 }).turns(TURNS);
  const { entries, chat } = run;
  const har = writeHar(join(folder, "run.har"), entries);
  function* lines(recordOf) {
    for (const [i, entry] of entries.entries()) yield jsonLines([recordOf(entry, i)]);
  }
  const spanOf = ({ startedDateTime, response }, i) => {
    const { usage } = JSON.parse(response.content.text);
    const counts = {
      uncached: usage.input_tokens,
      write: usage.cache_creation_input_tokens,
      read: usage.cache_read_input_tokens,
    };
    const sent = { ...chat, messages: chat.messages.slice(0, 2 * i + 1) };
    return traces([span(i, Date.parse(startedDateTime), genAi(sent, counts))]);
  };

  const WRITERS = {
    "a .har.gz": (path) => writeFileSync(path, gzipSync(readFileSync(har), { level: 1 })),
    "Playwright's zip": (path) => writeFileSync(path, playwrightZip(entries)),
    "Polly's recording": (path) =>
      writeHar(
        path,
        entries.map((entry) => pollyEntry(entry)),
      ),
    "the recorder's file": (path) => writeFile(path, sessionLines(entries)),
    "a proxy's log": (path) => writeFile(path, lines(proxyRecord)),
    "pairs on lines": (path) => writeFile(path, lines(pair)),
    "a folder of pairs": (path) => {
      mkdirSync(path);
      for (const [i, entry] of entries.entries())
        writeFileSync(join(path, `${1000 + i}.json`), JSON.stringify(pair(entry)));
    },
    OTLP: (path) => writeFile(path, lines(spanOf)),
  };

  function compared(name, ...args) {
    const rounds = [1, 2, 3].map(() => [analyze(...args), analyze(har)]);
    return [
      { name: `analyze ${name}, against the HAR`, value: median(rounds.map(([a, b]) => a.ms / b.ms)), unit: "×" },
      { name: "Its peak memory", value: median(rounds.map(([{ megabytes }]) => megabytes)), unit: "MB", limit: 300 },
    ];
  }

  try {
    const figures = [{ name: "Size of the run as a HAR", value: statSync(har).size / 1e6, unit: "MB" }];
    for (const [name, write] of Object.entries(WRITERS)) {
      const path = join(folder, "input");
      await write(path);
      figures.push(...compared(name, path));
      rmSync(path, { recursive: true });
    }
    return [...figures, ...compared("--merge of the HAR with itself", "--merge", har, har)];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

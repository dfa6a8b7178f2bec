import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { readFiles } from "../../src/capture/file.ts";
import { Analysis } from "../../src/core/analysis.ts";
import { analyze, InputError } from "../../src/index.ts";
import { scratch } from "../recorder/support.ts";
import { damaged, holds } from "../support/properties.ts";
import { harOf, reportOf, scenario } from "../support/scenario.ts";
import {
  attached,
  genAi,
  jsonLines,
  pair,
  playwrightZip,
  pollyEntry,
  proxyRecord,
  recorded,
  span,
  traces,
} from "./formats.ts";

/** Hits, a clock, tools that change places, and a pause that outlasts the cache. */
function session(api, stream) {
  const run = scenario(api, { stream });
  const chats = [];
  const { system } = run.chat;
  for (let i = 0; i < 8; i++) {
    run.chat.system = `Time: 10:0${i < 2 ? 0 : 2}:00\n${system}`;
    if (i === 4) run.chat.tools.reverse();
    run.turn({ pause: i === 6 ? 30 * 3_600_000 : 10_000 });
    chats.push(structuredClone(run.chat));
  }
  const report = run.report();
  const spans = report.requests.map(({ startedAt, usage }, i) => span(i, startedAt, genAi(chats[i], usage)));
  return { entries: run.entries, spans, report };
}

const numbered = (values) =>
  Object.fromEntries(values.map((value, i) => [`calls/${i}.json`, JSON.stringify(value, null, 2)]));
const encoded = (files) => Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)]));

/** Each gives files by name. */
const INPUTS = {
  "a HAR": ({ entries }) => ({ "a.har": JSON.stringify(harOf(entries)) }),
  "a .har.gz": ({ entries }) => ({ "a.har.gz": gzipSync(JSON.stringify(harOf(entries))) }),
  "Playwright's zip": ({ entries }) => ({ "a.zip": playwrightZip(entries) }),
  "Playwright's attachments": ({ entries }) => attached(entries),
  "Polly's recordings": ({ entries }) => ({
    "one_1/recording.har": JSON.stringify(harOf(entries.slice(0, 4).map((entry) => pollyEntry(entry)))),
    "two_2/recording.har": JSON.stringify(harOf(entries.slice(4).map((entry) => pollyEntry(entry, "gzip", "hex")))),
  }),
  "the recorder's file": async ({ entries }) => ({ "a.jsonl": await recorded(entries) }),
  "two of them, joined": async ({ entries }) => ({
    "a.jsonl": (await recorded(entries.slice(0, 3))) + (await recorded(entries.slice(3))),
  }),
  "a proxy's log": ({ entries }) => ({ "a.jsonl": jsonLines(entries.map(proxyRecord)) }),
  "a log in several gzip members": ({ entries }) => ({
    "a.jsonl.gz": Buffer.concat(entries.map((entry) => gzipSync(jsonLines([proxyRecord(entry)])))),
  }),
  "pairs on lines": ({ entries }) => ({ "a.jsonl": jsonLines(entries.map(pair)) }),
  "pairs in a list": ({ entries }) => ({ "a.json": JSON.stringify(entries.map(pair), null, 1) }),
  "a folder of pairs": ({ entries }) => ({ ...numbered(entries.map(pair)), ".DS_Store": "\0", "notes.md": "Notes" }),
  "that folder, zipped": ({ entries }) => ({
    "a.zip": zipSync(encoded({ ...numbered(entries.map(pair)), "__MACOSX/._0.json": "\0" })),
  }),
  "OTLP as one export": ({ spans }) => ({ "a.json": JSON.stringify(traces(spans), null, 2) }),
  "OTLP on lines": ({ spans }) => ({ "a.jsonl": jsonLines(spans.toReversed().map((one) => traces([one]))) }),
};

/** As the command line is given them: the file if there is one, and else the folder. */
function onDisk(files) {
  const folder = scratch();
  const paths = Object.entries(files).map(([name, content]) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  });
  return analyze(paths.length === 1 ? paths[0] : folder);
}

/** As the panel is given them. */
async function asFiles(files) {
  const analysis = new Analysis();
  const list = Object.entries(files).map(([name, content]) =>
    Object.assign(new File([content], name.split("/").at(-1)), { webkitRelativePath: `folder/${name}` }),
  );
  for await (const exchange of readFiles(list, (notice) => analysis.addNotice(notice))) analysis.add(exchange);
  return analysis.report();
}

const verdictsOf = ({ requests, notices, unreadable }) => ({
  notices,
  unreadable,
  rows: requests.map(({ verdict, causes, usage, cost, thread, model, startedAt }) => [
    verdict,
    causes.map(({ id }) => id),
    usage,
    cost?.usd,
    thread,
    model,
    startedAt,
  ]),
});

describe.each([
  ["anthropic", true],
  ["chat", false],
  ["responses", true],
  ["gemini", false],
])("one %s session gets the same verdicts", (api, stream) => {
  const made = session(api, stream);

  test("which are worth comparing", () => {
    expect(made.report.requests.map(({ verdict }) => verdict).join(" ")).toBe("first hit miss hit miss hit miss hit");
  });

  test.each(Object.keys(INPUTS))("from %s", async (name) => {
    const files = await INPUTS[name](made);
    for (const report of [await onDisk(files), await asFiles(files)]) {
      expect(verdictsOf(report)).toEqual(verdictsOf(made.report));
      expect(report.requests.map(({ caveats }) => caveats.join())).toEqual(
        Array(8).fill(name.startsWith("OTLP") ? "approximate" : ""),
      );
      expect(new Set(report.requests.flatMap(({ id, entry }) => [id, entry])).size).toBe(16);
    }
  });
});

test("Polly's Brotli is read", async () => {
  const { entries } = scenario().turns(2);
  expect((await analyze(harOf(entries.map((entry) => pollyEntry(entry, "br"))))).totals).toEqual(
    reportOf(entries).totals,
  );
});

describe("any damage ends in a result or a clear refusal", () => {
  const run = scenario("chat", { tools: 1, system: 30, result: 20 }).turns(2);
  const usage = { uncached: 9, write: 0, read: 0, output: 1 };
  const made = { entries: run.entries, spans: [span(1, run.now, genAi(run.chat, usage))] };
  test.each(Object.keys(INPUTS).filter((name) => !/folder of|attachments|Polly/.test(name)))("to %s", async (name) => {
    const [content] = Object.values(await INPUTS[name](made));
    await holds(
      fc.asyncProperty(damaged(Buffer.from(content).toString("latin1")), (broken) =>
        analyze(Buffer.from(broken, "latin1")).then(
          ({ schema }) => schema === 1,
          (error) => expect(error).toBeInstanceOf(InputError) && true,
        ),
      ),
      60,
    );
  });
});

test("a HAR on disk finds Playwright's attachments beside it, and no other file", async () => {
  const { entries } = scenario().turns(2);
  const folder = scratch();
  const { "har.har": har, ...bodies } = attached(entries);
  mkdirSync(join(folder, "inner"));
  for (const [name, body] of Object.entries({ ...bodies, "a.har": har })) writeFileSync(join(folder, name), body);
  writeFileSync(join(folder, "inner", "b.har"), har.toString().replaceAll('"_file":"', '"_file":"../'));
  expect((await analyze(join(folder, "a.har"))).totals).toEqual(reportOf(entries).totals);
  expect(await analyze(join(folder, "inner", "b.har"))).toMatchObject({ requests: [], unreadable: { length: 2 } });
});

import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateRawSync, gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { readCapture } from "../../src/capture/file.ts";
import { LogWriter } from "../../src/capture/log.ts";
import { SESSION_FILE_HEADER } from "../../src/capture/session/format.ts";
import { coldbyte, scratch } from "../recorder/support.ts";
import { exchangesOf, harOf, scenario, writer } from "../support/scenario.ts";
import { jsonLines, recorded } from "./formats.ts";
import { read } from "./support.ts";

const MB = 2 ** 20;
const { entries } = scenario("chat", { system: 300, result: 50, tools: 0 }).turns(3);
const { exchange } = new LogWriter().pack(exchangesOf(entries)[0]);

/** Each request is a line of its own, followed by `times` copies of one text. */
function repeating(text, times, calls) {
  const record = (i) => ({
    exchange: { ...exchange, id: String(i), entry: i, startedAt: exchange.startedAt + i * 1000 },
    firstText: i ? i + 2 : 0,
    texts: [...(i ? [] : [text, '"}]}']), `{"model":"m","messages":[{"role":"user","content":"${i}`],
    body: [[i + 2, 1], ...Array(times).fill([0, 1]), [1, 1]],
  });
  return jsonLines([{ coldbyte: "session", version: 1 }, ...Array.from({ length: calls }, (_, i) => record(i))]);
}

const first = (text) =>
  readCapture(new Blob([text]).stream(), () => {})
    [Symbol.asyncIterator]()
    .next();

test.each([
  ["requests that repeat their own text", repeating("x".repeat(MB), 60, 40), "512 MB"],
  ["more text than any session has", repeating("x".repeat(6 * MB), 1, 6000), "32 GB"],
])("a small session file of %s is refused before any is expanded", async (_, text, limit) => {
  await expect(first(text)).rejects.toThrow(limit);
});

test("4 GB of one document asked about again and again is within the limits", async () => {
  expect((await first(repeating("x".repeat(800_000), 1, 5000))).value.body.length).toBeGreaterThan(800_000);
});

test("a session that outgrows Node's memory is refused, not crashed on", async () => {
  const path = join(scratch(), "run.jsonl");
  writeFileSync(
    path,
    jsonLines(
      Array.from({ length: 60 }, () => ({
        timestamp: 1.8e9,
        request: { model: "m", messages: [{ role: "user", content: randomBytes(1.5 * MB).toString("base64") }] },
      })),
    ),
  );
  const run = coldbyte(["analyze", path], {
    env: { NODE_OPTIONS: "--max-old-space-size=100 --max-semi-space-size=16" },
  });
  expect([await run.status, run.stderr]).toEqual([2, expect.stringContaining("--max-old-space-size")]);
});

const filler = Buffer.alloc(32 * MB, " ");
const packedFiller = gzipSync(filler);
const gzipBomb = Buffer.concat([gzipSync('{"log":{"entries":[]}}'), ...Array(100).fill(packedFiller)]);

test.each([
  ["gzip", () => gzipBomb],
  ["gzip within zip", () => zipSync({ "a.har.gz": gzipBomb })],
  [
    "attachment that every entry names",
    () => {
      const entry = {
        ...entries[0],
        request: { method: "POST", url: "https://a.test/upload", postData: { _file: "a.dat" } },
      };
      return zipSync({
        "har.har": Buffer.from(JSON.stringify(harOf(Array(500).fill(entry)))),
        "a.dat": filler.subarray(0, 4 * MB),
      });
    },
  ],
  [
    "session's lines",
    () =>
      `${SESSION_FILE_HEADER}\n${jsonLines(Array(100).fill({ call: 0, deflate: deflateRawSync(filler).toString("base64") }))}`,
  ],
])("a small %s may unpack only so far", async (_, make) => {
  await expect(read(make())).rejects.toThrow("unpacks to more than the limit");
});

test("a gzip file that is cut off gives its whole entries, and says so", async () => {
  const { exchanges, notices } = await read(gzipSync(JSON.stringify(harOf(entries))).subarray(0, -60));
  expect([exchanges.length, notices[0]]).toEqual([2, expect.stringContaining("gzip file is cut off")]);
});

test("a session file that version 0.1.0 wrote opens whole", async () => {
  const { exchanges, notices } = await read(readFileSync("test/fixtures/session/format-1.jsonl"));
  const sent = JSON.parse(readFileSync("test/fixtures/session/format-1-calls.json", "utf8"));
  expect([exchanges.map(({ body, status, response }) => ({ body, status, response })), notices]).toEqual([sent, []]);
});

test("a session file is within twice what the store makes of it, and a lost line costs at most its fifty", async () => {
  const text = writer(1);
  const calls = Array.from({ length: 120 }, () => {
    const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: text.prose(200) }] });
    return { ...entries[0], request: { ...entries[0].request, postData: { text: body } } };
  });
  const log = new LogWriter();
  const records = exchangesOf(calls).map((call) => log.pack(call));
  const stored = [0, 50, 100].map((at) => gzipSync(JSON.stringify(records.slice(at, at + 50))));
  const file = await recorded(calls);
  expect(file.length).toBeLessThan(2 * Buffer.concat(stored).length);

  const { exchanges, notices } = await read(file.split("\n").toSpliced(41, 1).join("\n"));
  expect([exchanges.length, notices]).toEqual([110, [expect.stringContaining("Line 42 and 8 more")]]);
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { InputError } from "../../src/capture/input-error.ts";
import { LogReader, LogWriter } from "../../src/capture/log.ts";
import { analyze } from "../../src/index.ts";
import { awkwardText, damaged, holds, respell } from "../support/properties.ts";
import { APIS, entryOf, exchangesOf, harOf, reportOf, scenario, writer } from "../support/scenario.ts";
import { read } from "./support.ts";

const run = scenario("anthropic", { stream: true }).turns(3);
run.chat.tools.reverse();
const { entries } = run.turns(2);
const clean = { ...reportOf(entries), notices: [] };
const har = JSON.stringify(harOf(entries));

function changed(change) {
  const copies = structuredClone(entries);
  for (const entry of copies) change(entry);
  return JSON.stringify(harOf(copies));
}

const toBase64 = (holder) =>
  Object.assign(holder, { text: Buffer.from(holder.text).toString("base64"), encoding: "base64" });

describe("a file as it is really saved gives the same result", () => {
  test.each([
    ["with a byte-order mark", `\ufeff${har}`],
    ["in UTF-16", Buffer.from(`\ufeff${har}`, "utf16le")],
    ["indented, with CRLF", JSON.stringify(harOf(entries), null, 2).replaceAll("\n", "\r\n")],
    ["in ASCII", har.replace(/[^ -~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`)],
    ["with base64 bodies", changed(({ request, response }) => [request.postData, response.content].map(toBase64))],
    [
      "with local times",
      changed((entry) =>
        Object.assign(entry, {
          startedDateTime: new Date(Date.parse(entry.startedDateTime) + 5.5 * 3_600_000)
            .toISOString()
            .replace("Z", "+05:30"),
        }),
      ),
    ],
    [
      "with streams that lack their last blank line",
      changed(({ response: { content } }) => Object.assign(content, { text: content.text.trimEnd() })),
    ],
    [
      "with look-alike keys elsewhere",
      JSON.stringify({
        entries: [1],
        log: { pages: [{ entries: [{}], title: '"entries":[' }], comment: "entries", entries },
      }),
    ],
  ])("%s", async (_name, text) => {
    expect(await analyze(Buffer.from(text))).toEqual(clean);
  });

  test("with entries out of order", async () => {
    const { requests, totals } = await analyze(harOf(entries.toReversed()));
    expect(requests.map(({ entry, verdict }) => [entry, verdict])).toEqual(
      clean.requests.map(({ entry, verdict }) => [4 - entry, verdict]),
    );
    expect(totals).toEqual(clean.totals);
  });

  test("however it is spelled and split into chunks", () =>
    holds(
      fc.asyncProperty(
        fc.nat(),
        awkwardText(),
        fc.array(fc.integer({ min: 200, max: 40_000 }), { minLength: 1 }),
        async (seed, text, sizes) => {
          const awkward = [
            ...entries,
            entryOf({
              url: APIS.chat.url(),
              body: { model: "m", messages: [{ role: "user", content: text.repeat(900) }] },
              response: text,
            }),
          ];
          const spelled = seed % 2 ? respell(harOf(awkward), writer(seed).random) : JSON.stringify(harOf(awkward));
          expect(await read(spelled, sizes)).toEqual({ exchanges: exchangesOf(awkward), notices: [] });
        },
      ),
      16,
    ));

  test("with a response that Chromium read as windows-1252", () => {
    const entry = entryOf({
      url: APIS.chat.url(),
      body: entries[0].request.postData.text,
      response: "data: caf\u00c3\u00a9 \u00e2\u201a\u00ac",
    });
    entry.response.content.mimeType = "text/event-stream";
    expect(exchangesOf([entry])[0].response).toBe("data: café €");
  });
});

describe("damage", () => {
  test("a file cut off anywhere gives its whole entries, and says so", () =>
    holds(
      fc.asyncProperty(
        fc.integer({ min: har.indexOf('},{"startedDateTime') + 1, max: har.length - 4 }),
        async (length) => {
          const { exchanges, notices } = await read(har.slice(0, length));
          expect(exchanges).toEqual(
            exchangesOf(entries).slice(0, har.slice(0, length).split(/"receive":\d+}}/).length - 1),
          );
          expect(notices).toEqual([expect.stringContaining("cut off")]);
        },
      ),
      20,
    ));

  test.each([
    ["no request", { startedDateTime: "2026-12-14T10:00:00Z" }],
    ["no date", { ...entries[1], startedDateTime: "soon" }],
    ["no URL", { ...entries[1], request: { ...entries[1].request, url: 7 } }],
    ["null", null],
  ])("an entry with %s spoils no other, and keeps their numbers", async (_name, broken) => {
    const { exchanges, notices } = await read(JSON.stringify(harOf(entries.with(1, broken))));
    expect(exchanges.map(({ entry }) => entry)).toEqual([0, 2, 3, 4]);
    expect(notices).toEqual([expect.stringContaining("Entry 1 was skipped")]);
  });

  test("sixty bad entries give one notice, which quotes none of them", async () => {
    const bad = Array.from({ length: 60 }, (_, i) =>
      i % 2 ? "PRIVATE" : { ...entries[1], startedDateTime: "PRIVATE" },
    );
    const { exchanges, notices } = await read(JSON.stringify(harOf([entries[0], ...bad, entries[2]])));
    expect([exchanges.length, notices]).toEqual([2, [expect.stringMatching(/^Entry 1 and 59 more (?!.*PRIVATE)/)]]);
  });

  test("a saved session's notices are passed on, within bounds", async () => {
    const noticesOf = async (_notices) => (await read(JSON.stringify(harOf([{ ...entries[0], _notices }])))).notices;
    expect(await noticesOf(["Cut off.", 7, null, {}, "Cut off."])).toEqual(["Cut off."]);
    expect(await noticesOf("Not a list")).toEqual([]);
    const flood = Array.from({ length: 1000 }, (_, i) => `${i}`.repeat(5000));
    expect((await noticesOf(flood)).join("").length).toBeLessThanOrEqual(10_000);
  });

  test.each([
    ["", "empty"],
    ["<html>", "not a JSON object"],
    ['{"log":{}}', "no log.entries"],
    ['{"log":{"entries":{}}}', "no log.entries"],
    [har.slice(0, 500), "cut off"],
    ["PK\u0003\u0004", "zip"],
    ['{"coldbyte":"session","version":99}\n', "newer Coldbyte"],
  ])("what is no capture is refused in words: %#", async (text, words) => {
    await expect(read(text)).rejects.toThrow(words);
  });

  const small = scenario("chat", { tools: 0, system: 30, result: 20 }).turns(2).entries;
  test.each([
    ["HAR", JSON.stringify(harOf(small))],
    ["session file", sessionFile(small)],
  ])("any damage to a %s ends in a result or a clear refusal", (_name, text) =>
    holds(
      fc.asyncProperty(damaged(text), (broken) =>
        analyze(Buffer.from(broken)).then(
          ({ schema }) => schema === 1,
          (error) => error instanceof InputError,
        ),
      ),
      400,
    ),
  );

  test("a request that Firefox cut keeps its usage, and is never misread", () => {
    const cut = structuredClone(entries.slice(0, 3));
    cut[2].request.postData.text = cut[2].request.postData.text.slice(0, 6000);
    expect(reportOf(cut).requests[2]).toMatchObject({
      usage: clean.requests[2].usage,
      parent: 1,
      change: null,
      verdict: "hit",
      caveats: ["request-cut"],
    });
  });
});

function sessionFile(calls) {
  const log = new LogWriter();
  return [
    '{"coldbyte":"session","version":1}',
    ...exchangesOf(calls).map((exchange) => JSON.stringify(log.pack(exchange))),
    "",
  ].join("\n");
}

describe("the log", () => {
  test("gives every body back byte for byte", () => {
    const [exchange] = exchangesOf(entries);
    holds(
      fc.property(fc.array(fc.tuple(fc.nat(9000), awkwardText(), fc.nat(600)), { maxLength: 6 }), (edits) => {
        const [log, reader] = [new LogWriter(), new LogReader()];
        let characters = [...String(exchange.body)];
        for (const [at, text, times] of edits) {
          characters = characters.toSpliced(at, 50, text.repeat(times));
          const record = JSON.parse(JSON.stringify(log.pack({ ...exchange, body: characters.join("") })));
          reader.add(record);
          expect(reader.unpack(record).body).toEqual(characters.join(""));
        }
      }),
      50,
    );
  });

  test("grows with the new text, not with what is repeated", () => {
    const calls = scenario("anthropic").turns(100).entries;
    expect(sessionFile(calls).length).toBeLessThan(JSON.stringify(calls).length / 10);
  });

  test("as a session file reads like the HAR, and survives a last line that was cut", async () => {
    expect(await analyze(Buffer.from(`\ufeff${sessionFile(entries).replaceAll("\n", "\r\n")}`))).toEqual(clean);
    const { exchanges, notices } = await read(sessionFile(entries).slice(0, -40), [777]);
    expect([exchanges.length, notices]).toEqual([4, [expect.stringContaining("Line 6")]]);
  });
});

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { analyze } from "../../src/index.ts";
import { scratch } from "../recorder/support.ts";
import { awkwardText, holds } from "../support/properties.ts";
import { START, scenario } from "../support/scenario.ts";
import { jsonLines, pair, proxyRecord } from "./formats.ts";
import { read } from "./support.ts";

const { entries } = scenario("anthropic", { system: 300, result: 50, tools: 1 }).turns(4);
const records = entries.map(proxyRecord);
const [record] = records;
const only = async (value) => (await read(JSON.stringify(value))).exchanges[0];

test("a body keeps its spelling, as JSON or as a string, however the log is cut into chunks", () =>
  holds(
    fc.asyncProperty(
      awkwardText(),
      fc.array(fc.integer({ min: 1, max: 3000 }), { minLength: 1 }),
      async (text, sizes) => {
        const content = JSON.stringify(text.repeat(2000));
        const body = `{"model": "m", "seed": 1.0, "logit_bias": {"9": 1, "2": 1}, "messages": [{"role": "user", "content": ${content}}]}`;
        const log = [body, JSON.stringify(body)].map(
          (sent) => `{"timestamp":${START},"request":${sent},"response":null}\r\n`,
        );
        const { exchanges, notices } = await read(log.join("\n"), sizes);
        expect([exchanges.map((exchange) => String(exchange.body) === body), notices]).toEqual([[true, true], []]);
      },
    ),
    20,
  ));

test.each([
  START / 1000,
  START,
  String(START * 1000),
  START * 1e6,
  "2026-12-14 10:00:00,000+00:00",
  "2026-12-14T15:30:00.000000+0530",
  "2026-12-14 05:00:00 -05",
  "2026-12-14 10:00:00 UTC",
])("the timestamp %s is understood", async (timestamp) => {
  expect((await only({ ...record, timestamp })).startedAt).toBe(START);
});

test("credentials in headers, in the path and in bodies end at the reader", async () => {
  const key = "own-key-0123456789-abcdef";
  const request = {
    ...record.request,
    path: `/v1/messages?key=${key}`,
    headers: { "X-Api-Key": [key], Host: "api.anthropic.com" },
  };
  const exchange = await only({ ...record, request, response: { status: 401, body: { error: { message: key } } } });
  expect(exchange).toMatchObject({ url: "https://api.anthropic.com/v1/messages", status: 401, source: "server" });
  expect(JSON.stringify(exchange)).not.toContain(key);
});

test("a pair whose response is an error is a failed call, and a stream may be a list of its events", async () => {
  const chat = scenario("chat", { stream: true }).turn().entries.map(pair)[0];
  const events = chat.response.match(/(?<=data: )\{.*/g).map((data) => JSON.parse(data));
  const refused = { ...chat, response: { error: { type: "rate_limit_error", message: "Slow down" } } };
  expect((await analyze(Buffer.from(jsonLines([refused, { ...chat, response: events }])))).requests).toMatchObject([
    { verdict: "failed", status: 429 },
    { verdict: "first", usage: { output: 60 }, caveats: [] },
  ]);
});

test("a line that breaks off costs no other, and is told", () =>
  holds(
    fc.asyncProperty(fc.integer({ min: 1, max: JSON.stringify(records[1]).length - 1 }), async (length) => {
      const lines = records.map((one, i) => JSON.stringify(one).slice(0, i === 1 ? length : undefined));
      const { exchanges, notices } = await read(`Listening on 4000\n${lines.join("\n")}`);
      expect([exchanges.length, notices]).toEqual([3, [expect.stringContaining("was skipped")]]);
    }),
    300,
  ));

test.each([
  ["only usage", { timestamp: START, model: "m", usage: { input_tokens: 5 } }, /holds no prompts.*Log each call/],
  ["no bodies", { ...record, request: { method: "POST", path: "/v1/messages" } }, /holds no prompts.*Log each call/],
  ["redacted bodies", { timestamp: START, request: { model: "m" }, response: {} }, /holds no prompts/],
  ["dates that could be read two ways", { ...record, timestamp: "01/02/2026 10:00" }, /no timestamp in ISO 8601/],
])("a log with %s is refused, with what to do", async (_, line, words) => {
  await expect(read(jsonLines([line, line]))).rejects.toThrow(words);
});

test("in a folder, sixty files that are no captures give one notice; with nothing else, it is refused", async () => {
  const folder = scratch();
  await expect(analyze(folder)).rejects.toThrow("holds no .har");
  for (let i = 0; i < 60; i++)
    writeFileSync(join(folder, `${i}.json`), i % 2 ? "{}" : JSON.stringify(record).slice(0, -i - 1));
  await expect(analyze(folder)).rejects.toThrow("0.json: ");
  writeFileSync(join(folder, "whole.json"), JSON.stringify(record));
  const { requests, notices } = await analyze(folder);
  expect([requests.length, notices]).toEqual([1, [expect.stringContaining("0.json and 59 more")]]);
});

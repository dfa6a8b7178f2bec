import fc from "fast-check";
import { expect, test } from "vitest";
import { EntryReader } from "../../src/capture/entry.ts";
import { responseOf } from "../../src/capture/har/response.ts";
import { Calls } from "../../src/extension/live/calls.ts";
import { holds } from "../support/properties.ts";
import { messagesBody } from "../support/stub-api.ts";

const url = "http://localhost/v1/messages";
const START = 1_800_000_000_000;
const answerOf = (number) => `data: {"type":"message_start","message":{"usage":{"input_tokens":${number}}}}\n\n`;

/** Calls that nothing tells apart but their bodies and their times. */
const anyCall = fc.record({
  /** What the script in the page sees of it. */
  seen: fc.constantFrom("all", "behind a wrapper", "the response", "nothing"),
  sentMs: fc.nat(200),
  waitMs: fc.integer({ min: 1, max: 200 }),
  eventDelayMs: fc.nat(800),
  devToolsHasText: fc.boolean(),
});

function run(plans) {
  const stored = [];
  const calls = new Calls({
    reserve: () => ({ fill: (entry) => stored.push(entry), release() {} }),
    noteLoss: () => stored.push("lost"),
  });
  const steps = plans.flatMap(({ seen, sentMs, waitMs, eventDelayMs, devToolsHasText }, number) => {
    const [sent, answered, body] = [START + sentMs, START + sentMs + waitMs, messagesBody(`${number}`)];
    const request = [
      { type: "body", text: body, at: sent },
      { type: "request", url, headers: [], stack: "", wrapped: seen !== "all", at: sent },
    ];
    const response = [
      { type: "response", url, status: 200, headers: [], at: answered },
      { type: "text", text: answerOf(number), at: answered },
      { type: "end", how: "cut", at: answered },
    ];
    const events = { nothing: [], "the response": response }[seen] ?? [...request, ...response];
    const entry = {
      startedDateTime: new Date(sent),
      timings: { wait: waitMs },
      request: { method: "POST", url, postData: { text: body } },
      response: { status: 200, content: { text: devToolsHasText ? answerOf(number) : null } },
    };
    const finishedAt = answered + eventDelayMs;
    return [
      // A navigation can make an event come twice.
      ...[...events.entries(), ...events.entries()].map(([i, event]) => [
        event.at,
        (now) => calls.addPageEvent({ ...event, call: `page ${number}`, serial: i + 1 }, now),
      ]),
      [finishedAt, () => calls.addEntry(String(number), entry, { isNew: true, finishedAt })],
    ];
  });
  for (let now = START; now < START + 8000; now += 50) {
    for (const [at, step] of steps) if (at > now - 50 && at <= now) step(now);
    calls.settle(now, now);
  }
  return stored;
}

test("each call is stored once, with its own answer or none, and with it whenever either side has both", () => {
  holds(
    fc.property(fc.array(anyCall, { minLength: 1, maxLength: 6 }), (plans) => {
      const stored = run(plans);
      expect(stored).toHaveLength(plans.length);
      for (const [number, { seen, devToolsHasText }] of plans.entries()) {
        const entry = stored.find(({ request }) => request.postData.text === messagesBody(`${number}`));
        const sure = devToolsHasText || seen === "all" || seen === "behind a wrapper";
        const alone = seen === "the response" && plans.length === 1;
        expect(sure || alone ? [answerOf(number)] : [answerOf(number), ""]).toContain(responseOf(entry).response);
      }
    }),
  );
});

const read = (rest) =>
  new EntryReader().read(
    {
      startedDateTime: new Date(START),
      request: { method: "POST", url, postData: { text: messagesBody("") } },
      response: { status: 200 },
      ...rest,
    },
    0,
  )[0];

test("a whole body wins over events that lack the first", () => {
  const response = { status: 200, content: { text: `${answerOf(1)}data: {}\n\n` } };
  expect(read({ response, _eventSourceMessages: [{ time: 0, data: "{}" }] }).response).toBe(response.content.text);
});

test("a stream that never ended lasts until its last event", () => {
  expect(read({ time: 6, _eventSourceMessages: [{ time: (START + 600) / 1000, data: "{}" }] }).timing.totalMs).toBe(
    600,
  );
});

test("a stack keeps webpack's scripts, and reads the same after it has been saved", () => {
  const urls = [
    "webpack://app/./src/a.ts",
    "webpack-internal:///(app)/./src/b.ts",
    "https://app.test/c.js?token=secret",
  ];
  const stackOf = (all) => ({
    stack: { callFrames: all.map((url) => ({ functionName: "", url, lineNumber: 0, columnNumber: 0 })) },
  });
  const kept = read({ _initiator: stackOf(urls) }).initiator.map(({ url }) => url);
  expect(kept).toEqual([
    expect.stringMatching(/^webpack:.*a\.ts$/),
    expect.stringMatching(/^webpack-internal:.*b\.ts$/),
    expect.stringMatching(/c\.js#\w{6}$/),
  ]);
  expect(read({ _initiator: stackOf(kept) }).initiator.map(({ url }) => url)).toEqual(kept);
});

test("a response that Firefox 140 has cut is marked", () => {
  const gapsOf = (size) => read({ response: { status: 200, content: { size, text: "x".repeat(2 ** 20) } } }).gaps;
  expect([gapsOf(2 ** 20), gapsOf(2 ** 21)]).toEqual([[], ["response-cut"]]);
});

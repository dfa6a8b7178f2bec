import fc from "fast-check";
import { expect, test } from "vitest";
import { rulesFor } from "../../src/core/providers/table.ts";
import { simulate } from "../../src/core/simulate/simulate.ts";
import { answerMessages } from "../../src/demo/provider/anthropic.ts";
import { PrefixCache, tokenize } from "../../src/demo/provider/cache.ts";
import { inputUsage } from "../../src/demo/provider/openai-cache.ts";
import { holds } from "../support/properties.ts";

const MINUTE = 60_000;
const rulesOf = (model) =>
  rulesFor({ model, host: "127.0.0.1", api: "", engine: undefined, hasMarkers: true, setting: () => undefined });

/** Each request keeps some of the last one's messages and adds others, after a pause. */
const sessions = fc.array(
  fc.record({
    drop: fc.oneof(fc.constant(0), fc.nat(30)),
    add: fc.array(fc.nat(5), { minLength: 1, maxLength: 24 }),
    marks: fc.array(fc.nat(30), { maxLength: 4 }),
    long: fc.nat(2),
    pause: fc.constantFrom(1000, 1000, 1000, 6 * MINUTE, 61 * MINUTE),
  }),
  { minLength: 2, maxLength: 9, size: "max" },
);

/** Gives each request to `serve`, and returns what the simulator is told of it. */
function play(session, rules, serve) {
  const numbers = new Map();
  let now = 0;
  const cache = new PrefixCache(() => now);
  let kinds = [];
  return session.map(({ drop, add, marks, long, pause }) => {
    now += pause;
    kinds = [...kinds.slice(0, Math.max(0, kinds.length - drop)), ...add];
    const blocks = kinds.map((kind, i) => ({
      kind: "text",
      role: i % 2 ? "assistant" : "user",
      text: `${kind} ${"word ".repeat(90 + 70 * kind)}end`,
    }));
    if (blocks.length % 2 === 0) blocks.pop();
    const ends = [...new Set(marks.map((back) => Math.max(1, blocks.length - back)))].sort((a, b) => a - b);
    const markers = ends.map((end, i) => ({ end, ttl: i < long ? "1h" : undefined }));
    const { sizes, ...served } = serve(blocks, markers, cache);
    const at = [0];
    for (const size of sizes) at.push(at.at(-1) + size);
    const prefixes = at
      .map((_, end) => kinds.slice(0, end).join())
      .map((key) => numbers.get(key) ?? numbers.set(key, numbers.size).get(key));
    const prompt = { blocks, toolsEnd: 0, systemEnd: 0 };
    return {
      rules,
      startedAt: now,
      answeredAt: now,
      prompt,
      prefixes,
      tokens: { at, total: at.at(-1) },
      markers,
      ...served,
    };
  });
}

test("with breakpoints, it reads and writes what the demo's Claude does", () =>
  holds(
    fc.property(sessions, (session) => {
      const requests = play(session, rulesOf("claude-sonnet-4-6"), (blocks, markers, cache) => {
        const messages = blocks.map(({ role, text }, i) => ({
          role,
          content: [{ type: "text", text, cache_control: markers.find(({ end }) => end === i + 1) }],
        }));
        const { usage } = answerMessages({ model: "m", messages }, cache).json;
        return {
          sizes: blocks.map(({ role, text }) => tokenize(`<${role}>${text}`).length),
          expected: {
            read: usage.cache_read_input_tokens,
            write: usage.cache_creation_input_tokens,
            longWrite: usage.cache_creation.ephemeral_1h_input_tokens,
          },
        };
      });
      for (const { request, read, write, longWrite } of simulate(requests))
        expect({ read, write, longWrite }).toEqual(request.expected);
    }),
    60,
  ));

const openAi = (model, markersOf) => (blocks, _, cache) => {
  const items = blocks.map(({ role, text }) => ({ role, content: text }));
  const { total, details } = inputUsage({ model }, items, cache);
  const sizes = blocks.map(({ role, text }, i) => [i ? "" : "[]", `\n["${role}"]\n`, text].flatMap(tokenize).length);
  return { sizes, total, markers: markersOf(blocks), expected: details };
};

test("with an implicit breakpoint, it reads and writes what the demo's GPT-5.6 does", () =>
  holds(
    fc.property(sessions, (session) => {
      const requests = play(
        session,
        rulesOf("gpt-5.6"),
        openAi("gpt-5.6", ({ length }) => [{ end: length }]),
      );
      for (const { request, read, write } of simulate(requests))
        expect({ cached_tokens: read, cache_write_tokens: write }).toEqual(request.expected);
    }),
    60,
  ));

test("with no breakpoints, it reads what the demo's GPT-5.4 does, but for the few tokens that open a changed message", () =>
  holds(
    fc.property(sessions, (session) => {
      const requests = play(
        session,
        rulesOf("gpt-5.4"),
        openAi("gpt-5.4", () => []),
      );
      const OPENING_TOKENS = 8;
      for (const { request, read } of simulate(requests)) {
        const { cached_tokens: cached } = request.expected;
        if (read !== cached)
          expect(request.tokens.at.some((tokens) => tokens < cached && cached - tokens <= OPENING_TOKENS)).toBe(true);
      }
    }),
    40,
  ));

test("it takes a request only when its outcome is asked for, and changes none", () => {
  const session = Array(3).fill({ drop: 0, add: [5, 5, 5, 5], marks: [], long: 0, pause: 1000 });
  const requests = play(
    session,
    rulesOf("gpt-5.4"),
    openAi("gpt-5.4", () => []),
  );
  const copy = structuredClone(requests);
  const growing = [];
  const outcomes = simulate(growing);
  const oneByOne = requests.map((request) => growing.push(request) && outcomes.next().value);
  expect(oneByOne).toEqual([...simulate(requests)]);
  expect(requests).toEqual(copy);
});

import { beforeEach, describe, expect, test } from "vitest";
import { SCRIPT } from "../../src/demo/agent/script.ts";
import { answerMessages } from "../../src/demo/provider/anthropic.ts";
import { MINUTE, PrefixCache } from "../../src/demo/provider/cache.ts";
import { answerChatCompletion } from "../../src/demo/provider/openai-chat.ts";
import { answerResponse } from "../../src/demo/provider/openai-responses.ts";
import { replyTo } from "../../src/demo/provider/reply.ts";
import { standIn } from "../recorder/support.ts";

const LONG = " word".repeat(2000);

let now = 0;
let cache = new PrefixCache();
beforeEach(() => {
  cache = new PrefixCache(() => now);
});

describe("Messages", () => {
  const block = (text, ttl) => ({ type: "text", text, ...(ttl && { cache_control: { type: "ephemeral", ttl } }) });
  function ask(content, rest = {}) {
    const { usage } = answerMessages(
      { model: "claude-sonnet-4-6", messages: [{ role: "user", content }], ...rest },
      cache,
    ).json;
    return { read: usage.cache_read_input_tokens, write: usage.cache_creation_input_tokens, ...usage.cache_creation };
  }

  test("caches nothing without a breakpoint, or under the minimum", () => {
    for (const content of [LONG, LONG, [block("short", "5m")], [block("short", "5m")]]) {
      expect(ask(content)).toMatchObject({ read: 0, write: 0 });
    }
  });

  test("reads what was written, wherever the marker has moved", () => {
    const { write } = ask(LONG, { cache_control: { type: "ephemeral" } });
    expect(write).toBeGreaterThan(2000);
    expect(ask([block(LONG), block("more", "5m")]).read).toBe(write);
    expect(ask([block(`${LONG}!`, "5m")]).read).toBe(0);
    expect(ask([block(LONG, "5m")], { model: "claude-sonnet-4-5" }).read).toBe(0);
  });

  test("an entry is found from 19 blocks on, and not from 20", () => {
    const { write } = ask([block(LONG, "5m")]);
    const after = (count, text) => [block(LONG), ...Array(count - 1).fill(block(text)), block(text, "5m")];
    expect([ask(after(19, "a")).read, ask(after(20, "b")).read]).toEqual([write, 0]);
  });

  test("a read renews an entry, which then lasts for its lifetime", () => {
    const readAfter = (minutes, content) => {
      now += minutes * MINUTE;
      return ask(content).read > 0;
    };
    expect([0, 4, 4, 6].map((minutes) => readAfter(minutes, [block(LONG, "5m")]))).toEqual([false, true, true, false]);
    expect([6, 59, 61].map((minutes) => readAfter(minutes, [block(LONG, "1h")]))).toEqual([false, true, false]);
  });

  test("splits writes by lifetime, and refuses a fifth breakpoint", () => {
    const usage = ask([block(LONG, "1h"), block(LONG, "5m")]);
    expect([usage.ephemeral_1h_input_tokens, usage.ephemeral_5m_input_tokens]).toEqual([
      usage.write / 2,
      usage.write / 2,
    ]);
    expect(() => ask(Array(5).fill(block(LONG, "5m")))).toThrow("maximum of 4");
  });
});

test("GPT-5.4 reads any shared prefix of 1,024 tokens or more, in steps of 128", () => {
  const read = (content) =>
    answerChatCompletion({ model: "gpt-5.4", messages: [{ role: "user", content }] }, cache).json.usage
      .prompt_tokens_details.cached_tokens;
  const shared = (words) => `${" word".repeat(words)} other${LONG}`;
  expect([read(LONG), read(shared(1500)), read(shared(900))]).toEqual([0, 1408, 0]);
});

test("GPT-5.6 reads only up to a breakpoint, under the same key", () => {
  const ask = (question, marker, rest = {}) => {
    const content = [{ type: "input_text", text: LONG, prompt_cache_breakpoint: marker }];
    const input = [
      { role: "developer", content },
      { role: "user", content: question },
    ];
    return answerResponse({ model: "gpt-5.6-terra", input, ...rest }, cache).json.usage.input_tokens_details;
  };
  const marker = { mode: "explicit" };
  const { cache_write_tokens: written } = ask("one");
  expect(ask("one")).toEqual({ cached_tokens: written, cache_write_tokens: 0 });
  expect(ask("one", null, { prompt_cache_key: "other" }).cached_tokens).toBe(0);
  expect(ask("one", null, { prompt_cache_options: marker })).toEqual({ cached_tokens: 0, cache_write_tokens: 0 });
  expect([ask("two").cached_tokens, ask("three", marker).cached_tokens]).toEqual([0, 0]);
  expect(ask("four", marker).cached_tokens).toBeGreaterThan(2000);
});

test("the server answers bad requests with an error, and lives on", async () => {
  const { url } = await standIn();
  const status = async (path, body) => (await fetch(url + path, { method: "POST", body })).status;
  for (const path of ["/v1/messages", "/v1/chat/completions", "/v1/responses", "/api/chat"]) {
    expect([await status(path, "{"), await status(path, "{}"), await status(path, "null")]).toEqual([400, 400, 400]);
  }
  expect(await status("/package.json", "")).toBe(404);
});

test("a note after the question or a result leaves the script as it is", () => {
  const asked = [{ role: "user", content: SCRIPT.find(({ call }) => call).question }];
  const answered = [...asked, { role: "assistant" }, { role: "tool", content: "Done." }];
  for (const messages of [asked, answered])
    expect(replyTo([...messages, { role: "user", content: "It is 10:00." }])).toEqual(replyTo(messages));
});

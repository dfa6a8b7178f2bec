import { describe, expect, test } from "vitest";
import { HYPOTHESIS_IDS } from "../../src/core/explain/hypotheses/test.ts";
import { servedLocally } from "../support/scenario/local.ts";
import { causesOf, column, entryOf, reportOf, START, scenario, writer } from "../support/scenario.ts";

const GATEWAY = "https://llm.example.com/v1/chat/completions";
const OPENROUTER = "https://openrouter.ai/api/v1/chat/completions";

const reading = (read) => (served) => ({
  read,
  write: 0,
  uncached: served.uncached + served.write + served.read - read,
});
const named = (report) => [
  ...new Set(report.requests.flatMap(({ causes }) => causes.map(({ id, title }) => `${id}: ${title}`))),
];
const markingSystem = (body) => {
  const [{ content }] = body.messages;
  const system = { role: "system", content: [{ type: "text", text: content, cache_control: { type: "ephemeral" } }] };
  return JSON.stringify({ ...body, messages: body.messages.with(0, system) });
};

/** Sends `turns` requests; `step` changes the conversation and gives each one's options. */
function play(api, model, step, turns = 6) {
  const run = scenario(api, { model });
  for (let i = 0; i < turns; i++) run.send(step(run, i));
  return run.report();
}
const growing = (options) => (run, i) => {
  if (i) run.grow();
  return options(i);
};

/** Each plays an app against a host that does the thing or, with `isSo` false, one that only misses once by chance. */
const HYPOTHESES = {
  "account-changed: Account changed": (isSo) =>
    play(
      "anthropic",
      undefined,
      growing((i) => ({
        headers: { "x-api-key": `a-key-that-is-long-enough-${i % 2}` },
        scope: isSo ? `${i % 2}` : "",
        usage: !isSo && i === 3 ? reading(0) : undefined,
      })),
    ),
  "breakpoint-ignored: Breakpoint ignored": (isSo) =>
    play(
      "anthropic",
      undefined,
      growing((i) => ({ url: "https://llm.example.com/v1/messages", usage: isSo || i === 3 ? reading(0) : undefined })),
    ),
  "breakpoint-misplaced: Marker pins the cache": (isSo) =>
    play(
      "chat",
      "google/gemini-2.5-flash",
      growing((i) => ({
        url: OPENROUTER,
        spell: markingSystem,
        usage: i && (isSo || i === 4) ? reading(2100) : undefined,
      })),
      7,
    ),
  "no-breakpoint: No breakpoint": (isSo) =>
    play(
      "chat",
      "qwen/qwen3-max",
      growing((i) => ({ url: OPENROUTER, usage: isSo || i === 3 ? reading(0) : undefined })),
    ),
  "routing-key-missing: No routing key": (isSo) =>
    play(
      "chat",
      "grok-4",
      growing((i) => ({
        url: "https://api.x.ai/v1/chat/completions",
        usage: (isSo ? i % 2 : i === 3) ? reading(0) : undefined,
      })),
    ),
  "system-hoisted: System message moved to the front": (isSo) =>
    play("chat", "house-model", (run, i) => {
      if (i) run.talk().chat.messages.splice(-1, 0, { role: "system", text: run.text.prose(200) });
      const { messages } = run.chat;
      const isNote = ({ role }) => role === "system";
      const seen = { ...run.chat, messages: [...messages.filter(isNote), ...messages.filter((one) => !isNote(one))] };
      return { url: GATEWAY, ...(isSo ? { seen } : { usage: i === 3 ? reading(0) : undefined }) };
    }),
  "reasoning-dropped: Reasoning stripped": (isSo) =>
    play(
      "chat",
      "qwen3-32b",
      (run, i) => {
        const { messages } = run.chat;
        if (i % 3) run.grow().chat.messages.at(-2).reasoning = run.text.prose(1500);
        else if (i) run.talk();
        const question = messages.findLastIndex(({ role }) => role === "user");
        const seen = {
          ...run.chat,
          messages: messages.map((one, at) => (at < question ? { ...one, reasoning: undefined } : one)),
        };
        return { url: GATEWAY, ...(isSo ? { seen } : { usage: i === 3 ? reading(0) : undefined }) };
      },
      7,
    ),
};

test("every hypothesis is tried here", () => {
  expect(
    Object.keys(HYPOTHESES)
      .map((name) => name.split(":")[0])
      .sort(),
  ).toEqual(HYPOTHESIS_IDS.toSorted());
});

describe.each(Object.entries(HYPOTHESES))("%s", (name, session) => {
  test("is found when it is so", () => {
    expect(named(session(true))).toEqual([name]);
  });

  test("is not claimed for a miss by chance, which says what was ruled out and what to try", () => {
    const misses = session(false).requests.filter(({ verdict }) => verdict === "miss");
    expect(misses).toMatchObject([
      {
        causes: [{ id: "provider-miss", what: expect.stringContaining("Ruled out"), fix: expect.stringMatching(/\w/) }],
      },
    ]);
  });
});

describe("behind an app's server", () => {
  const behind = (usage) =>
    play(
      "chat",
      "claude-sonnet-4-6",
      growing((i) => ({
        url: "http://localhost:8000/api/generate",
        extra: { chat_completion_source: "claude" },
        usage: usage(i),
      })),
    );

  test("no write and no read mean no breakpoint", () => {
    expect(named(behind(() => reading(0)))).toEqual(["no-breakpoint: No breakpoint"]);
  });

  test("one read that never grows means a breakpoint that stops short", () => {
    expect(named(behind((i) => reading(i && 2000)))).toEqual(["breakpoint-misplaced: Breakpoint stops short"]);
  });

  test("writing everything anew points at a changing value", () => {
    const report = behind(() => ({ uncached, read }) => ({ uncached: 3, write: uncached + read, read: 0 }));
    expect(report.findings.find(({ cause }) => cause === "unexplained").fix).toContain("such as a clock");
  });
});

test.each([
  [
    "only a block is lost",
    GATEWAY,
    ({ read, uncached }) => ({ read: read - 400, uncached: uncached + 400 }),
    "block size",
  ],
  ["the host has a routing key", "https://api.mistral.ai/v1/chat/completions", reading(0), "Send prompt_cache_key"],
  ["nothing is known", GATEWAY, reading(0), "twice in a row"],
])("the next step fits a miss where %s", (_, url, usage, words) => {
  const report = play(
    "chat",
    "house-model",
    growing((i) => ({ url, usage: i === 5 ? usage : undefined })),
  );
  expect(report.requests[5].causes).toMatchObject([{ id: "provider-miss", fix: expect.stringContaining(words) }]);
});

describe("on a local server", () => {
  const text = writer(4);
  const [rules, history, other] = [3000, 3000, 2000].map(text.prose);
  const say = (content) => ({ messages: [{ role: "user", content }] });

  test("a call in between takes the slot, and the loss is not put down to a small edit", () => {
    const filled = (turns) => say(`${rules}\n${turns}\n${history.slice(0, 400)}`);
    const { requests, findings } = reportOf(servedLocally([filled("One."), say(other), filled("Two and three.")]));
    expect(requests[2].causes[0]).toMatchObject({
      id: "provider-miss",
      what: expect.stringContaining("with request 2"),
    });
    expect(findings.find(({ cause }) => cause === "provider-miss").lostTokens).toBe(requests[2].lostTokens);
  });

  test("an edit with no call in between is the cause", () => {
    const { requests } = reportOf(servedLocally(["One.", "Two."].map((start) => say(`${start}\n${rules}`))));
    expect(causesOf(requests[1])).toEqual(["static-after-dynamic"]);
  });

  test("a new num_ctx reloads the model on Ollama", () => {
    const entries = [4096, 4096, 8192, 4096].map((num_ctx, i) =>
      entryOf({
        url: "http://127.0.0.1:11434/api/chat",
        at: START + i * 5000,
        body: { model: "gemma", ...say(rules), options: { num_ctx } },
        response: {
          model: "gemma",
          done: true,
          message: { content: "Yes." },
          prompt_eval_count: 800,
          prompt_eval_cached_count: i === 1 ? 799 : 0,
          eval_count: 2,
        },
      }),
    );
    const report = reportOf(entries);
    expect(column(report, "verdict")).toEqual(["first", "hit", "miss", "miss"]);
    expect(report.findings).toMatchObject([
      { title: "options.num_ctx changed", fix: expect.stringContaining("large enough") },
    ]);
  });
});

test.each([
  ["messages.2.content.0: cache_control cannot be set for empty text blocks", ["cache-field-refused"]],
  ["max_tokens: must be at least 1", []],
])("a refusal that says %j", (message, causes) => {
  const run = scenario("anthropic").send({ status: 400, response: { type: "error", error: { message } } });
  expect(causesOf(run.report().requests[0])).toEqual(causes);
});

test.each([
  ["one miss", (run) => run.turns(3).turn({ scope: "elsewhere" })],
  ["no read at all", (run) => run.turns(4, { usage: reading(0) })],
  ["a read that never grows", (run) => run.send().turns(4, { usage: reading(2000) })],
])("a trace, which leaves markers out, gets no breakpoint cause for %s", (_, play) => {
  const spell = (body) => JSON.stringify(body, (key, value) => (key === "cache_control" ? undefined : value));
  const traced = play(scenario("anthropic")).entries.map(({ request, ...entry }) => ({
    ...entry,
    request: { ...request, postData: { text: spell(JSON.parse(request.postData.text)) } },
    _gaps: ["approximate"],
  }));
  const { requests, plan } = reportOf(traced);
  expect([new Set(requests.flatMap(causesOf)), plan.steps]).toEqual([new Set(["unexplained"]), []]);
  expect(requests.at(-1).causes[0].what).toContain("trace");
});

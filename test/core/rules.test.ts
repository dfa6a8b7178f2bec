import { expect, test } from "vitest";
import { FAULTS } from "../support/scenario/faults.ts";
import { analysisOf, causesOf, column, entryOf, START, scenario, writer } from "../support/scenario.ts";

const lastOf = (run) => run.report().requests.at(-1);
const reading = (read) => (served) => ({
  read,
  write: 0,
  uncached: served.uncached + served.write + served.read - read,
});

test.each([
  ["claude-opus-5-5", { output_config: { effort: "medium" } }, "provider-miss"],
  ["claude-opus-5-5", { output_config: { effort: "high" } }, "parameter-changed"],
  ["claude-sonnet-4-6", { output_config: { effort: "high" } }, "provider-miss"],
  ["claude-sonnet-5", { thinking: { type: "adaptive" } }, "provider-miss"],
  ["claude-sonnet-4-6", { thinking: { type: "adaptive" } }, "parameter-changed"],
  ["claude-sonnet-4-6", { container: { skills: [{ skill_id: "pdf" }] } }, "parameter-changed"],
  ["claude-opus-5-5", { output_config: { task_budget: { remaining: 900 } } }, "parameter-changed"],
])("on %s, a miss after stating %j is %s", (model, extra, cause) => {
  expect(causesOf(lastOf(scenario("anthropic", { model }).turns(3).turn({ extra, scope: "new" })))).toEqual([cause]);
});

test.each([
  ["Converse's effort", "converse", undefined, { extra: { outputConfig: { effort: "low" } } }, "parameter-changed"],
  ["OpenAI's user", "chat", undefined, { extra: { user: "b" } }, "routing-key-changed"],
  ["Vertex's switch", "gemini", undefined, { extra: { cacheControl: { mode: "OFF" } } }, "parameter-changed"],
])("%s explains a miss", (_, api, model, options, cause) => {
  expect(
    causesOf(
      lastOf(
        scenario(api, { model })
          .turns(3)
          .turn({ ...options, scope: "new" }),
      ),
    ),
  ).toEqual([cause]);
});

test("from GPT-5.6 on, a high rate is not blamed, since more keys would only write more", () => {
  const run = scenario("chat", { model: "gpt-5.6", result: 100 }).turns(20, { pause: 2000 });
  expect(lastOf(run.turn({ pause: 2000, scope: "new" })).causes).toMatchObject([
    { id: "provider-miss", fix: expect.stringContaining("comparison_response_id") },
  ]);
});

test.each([
  ["gemini-4-pro", "hit"],
  ["gemini-3.8-flash", "miss"],
])("on %s, processing the last 2,050 tokens again is a %s", (model, verdict) => {
  const usage = ({ read, uncached }) => ({ read: read - 2050, uncached: uncached + 2050 });
  expect(lastOf(scenario("gemini", { model, system: 25_000 }).send().turn({ usage })).verdict).toBe(verdict);
});

test("DeepSeek reads a shared prefix only from the third prompt on", () => {
  const run = scenario("chat", { model: "deepseek-v4" });
  for (let i = 0; i < 3; i++)
    run.send({
      url: "https://api.deepseek.com/chat/completions",
      chat: { ...run.chat, messages: [{ role: "user", text: run.text.prose(300) }] },
      usage: i < 2 ? reading(0) : undefined,
    });
  expect(column(run.report(), "verdict")).toEqual(["first", "first", "hit"]);
});

test.each([
  ["anthropic", "claude-sonnet-4-6", "defer_loading"],
  ["chat", "gpt-4.1", "tool_choice: allowed_tools"],
  ["responses", "gpt-5.4", "defer_loading"],
  ["responses", "gpt-6.1", "additional_tools"],
])("the advice on tools fits %s on %s", (api, model, words) => {
  const run = scenario(api, { model }).turns(3);
  run.chat.tools.unshift(run.tool("late"));
  expect(lastOf(run.turn()).causes[0].fix).toContain(words);
});

test.each([
  ["anthropic", true],
  ["converse", false],
])("top-level cache_control is advised only where it is taken: %s", (api, isTaken) => {
  expect(lastOf(scenario(api).turns(2, { marks: () => [] })).causes[0].fix.includes("top level")).toBe(isTaken);
});

test.each([
  ["https://api.mistral.ai/v1/chat/completions", "mistral-large-latest"],
  ["https://llm.example.com/v1/chat/completions", "mistralai/Devstral-Small-2"],
])("no note is put after a result where %s would refuse it", (url, model) => {
  const run = scenario("chat", { model });
  for (let i = 0; i < 4; i++) (i ? run.grow() : run).send({ url, chat: FAULTS.clock(run.chat, i) });
  expect(run.report()).toMatchObject({ plan: { steps: [] }, findings: [{ cause: "volatile-value" }, {}] });
});

test("a raw text for Claude has no block for a marker, and gets none", () => {
  const prompt = writer(1).prose(9000);
  const usage = { prompt_tokens: 2200, completion_tokens: 1, prompt_tokens_details: { cached_tokens: 0 } };
  const entries = [0, 1, 2].map((i) =>
    entryOf({
      url: "https://openrouter.ai/api/v1/completions",
      at: START + i * 5000,
      body: { model: "anthropic/claude-sonnet-4.6", prompt },
      response: { choices: [{ text: "Yes.", finish_reason: "stop" }], usage },
    }),
  );
  const analysis = analysisOf(entries);
  expect(analysis.report().plan.steps).toEqual([]);
  expect([...analysis.fixes.requests("steps")].map(({ body }) => JSON.parse(body).prompt)).toEqual(
    Array(3).fill(prompt),
  );
});

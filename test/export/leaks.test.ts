import fc from "fast-check";
import { expect, test } from "vitest";
import { summaryText } from "../../src/cli/summary.ts";
import { rowsById } from "../../src/core/present/affected.ts";
import { fixBrief } from "../../src/export/brief.ts";
import { renderReport } from "../../src/export/render.ts";
import { holds, respell } from "../support/properties.ts";
import { APIS, scenario, writer } from "../support/scenario.ts";

const ALPHABETS = ["abcdefghijklmnopqrstuvwxyz", "0123456789", "0123456789abcdef", "ABCXYZabcxyz0189", "äöüßжщя密钥码"];

const SPELLINGS = [
  (secret) => secret,
  (secret) => `postgres://app:${secret}@db.internal/shop`,
  (secret) => `\u001b[1m${secret}\u001b[0m`,
  (secret) => `https://hooks.example.com/${secret}/run`,
  (secret) => `${secret}%40example.com`,
  (secret) => `Current time: 10:00:00${secret}`,
  (secret) => `turn ${secret} of 9`,
  (secret) => JSON.stringify({ [secret]: secret }),
];

/** Each puts a text somewhere in the conversation, or gives options that put it elsewhere in the call. */
const PLACES = [
  (chat, text) => void Object.assign(chat, { system: `${text}\n${chat.system}` }),
  (chat, text) => void Object.assign(chat, { system: `${text} at 10:0${chat.turn}:00 ${text}\n${chat.system}` }),
  (chat, text) => void Object.assign(chat.tools[0], { description: text }),
  (chat, text) => void Object.assign(chat.tools[0].schema.properties, { [text]: { enum: [chat.turn] } }),
  (chat, text) => void Object.assign(chat.messages[0], { text: `${chat.messages[0].text} ${text}` }),
  (chat, text) => void Object.assign(chat.messages[1], { reasoning: text }),
  (chat, text) => void Object.assign(chat.messages[1].call, { args: { roles: { [text]: chat.turn } } }),
  (chat, text) => void Object.assign(chat.messages[1].call, { id: text }),
  (chat, text) => void Object.assign(chat.messages[2], { text: chat.turn ? text : chat.messages[2].text }),
  (chat, text) => void (chat.turn && chat.messages.splice(1, 0, { role: "user", text })),
  (chat, text) => void Object.assign(chat.messages.at(-1), { text: `${chat.messages.at(-1).text}\n${text}` }),
  (_, text) => ({
    extra: { tool_choice: { type: "tool", name: text }, response_format: { [text]: text } },
    scope: text,
  }),
  (_, text) => ({ extra: { prompt_cache_key: text, user: text, metadata: { [text]: text } }, scope: text }),
  (_, text) => ({ headers: { "anthropic-beta": text, "x-session-id": text }, scope: text }),
  (_, text, url) => ({ url: url.replace(/\.com\//, `.com/${encodeURIComponent(text)}/`) }),
  (_, text) => ({ status: 400, response: { error: { message: `cache_control cannot be set for ${text}.` } } }),
  (_, text) => ({ response: `data: ${JSON.stringify({ type: "error", error: { message: text } })}\n\n` }),
  (_, text) => ({ spell: (body) => JSON.stringify(body).replace("{", `{${text}`) }),
];

function everyOutput(report) {
  const rows = rowsById(report.requests);
  return [
    ...["html", "md", "json", "csv"].map((format) => renderReport(report, format)),
    ...report.findings.map((finding) => fixBrief(finding, rows)),
    summaryText(report),
  ].join("\n");
}

test.each([...PLACES.keys()])("a secret of no known shape, in place %i, reaches no default output", (place) =>
  holds(
    fc.property(
      fc.constantFrom(...Object.keys(APIS)),
      fc.integer({ min: 1, max: 1e6 }),
      fc.constantFrom(...ALPHABETS),
      fc.constantFrom(...SPELLINGS),
      fc.boolean(),
      (api, seed, alphabet, spelling, changes) => {
        const run = scenario(api, { seed, tools: 2 }).grow().grow();
        const random = () =>
          Array.from({ length: 9 + run.text.below(20) }, () => run.text.pick([...alphabet])).join("");
        const secrets = changes ? [random(), random(), random()] : Array(3).fill(random());
        for (const [turn, secret] of secrets.entries()) {
          const chat = { ...structuredClone(run.grow().chat), turn };
          const options = PLACES[place](chat, spelling(secret), APIS[api].url(chat));
          run.send({ chat, spell: (body) => respell(body, writer(seed).random), ...options });
        }
        const output = everyOutput(run.report());
        for (const secret of secrets)
          for (const part of [secret.slice(0, 8), secret.slice(-8)]) expect(output).not.toContain(part);
      },
    ),
    12,
  ),
);

function changed(before, after, quoting) {
  const run = scenario("anthropic");
  const { system } = run.chat;
  for (const line of [before, after]) run.turn({ chat: { ...run.chat, system: `${line}\n${system}` } });
  return run.report({ quoting }).findings[0];
}

test("a date, a small counter and white space are quoted, and the text around them is given by length", () => {
  expect(changed("For Ada, it is 10:00:00.", "For Ada, it is 10:01:12.")).toMatchObject({
    quote: "10:00:00 → 10:01:12",
    example: { excerpt: { lead: "‹15 characters of text›", removed: "10:00:00", added: "10:01:12" } },
  });
  expect(changed("Turn 9", "Turn 10").quote).toBe("9 → 10");
  expect(changed("Turn 4821", "Turn 7730").quote).toBe("‹4 characters, a number› → ‹4 characters, a number›");
  expect(changed("Be brief", "Be\tbrief").example.excerpt).toMatchObject({ removed: " ", added: "\t" });
});

test("other text is quoted only by choice, and whole only in the panel", () => {
  const quote = (quoting) => changed("Ask josé@example.com on Monday", "Ask zoë@example.com on Monday", quoting).quote;
  expect(["none", "safe", "full", "unmasked"].map(quote)).toEqual([
    undefined,
    "‹4 characters, one word› → ‹3 characters, one word›",
    "**** → ***",
    "josé → zoë",
  ]);
});

test("a pointer stops before the user's keys, in all but the panel", () => {
  const run = scenario("anthropic").grow().grow();
  for (const role of ["admin", "guest"]) {
    run.chat.messages[1].call.args = { content: { "ada@example.com": role } };
    run.send();
  }
  const pointer = (quoting) => run.report({ quoting }).requests[1].change.pointer;
  expect(["none", "safe", "full"].map(pointer)).toEqual(Array(3).fill("/messages/1/content/1/input"));
  expect(pointer("unmasked")).toBe("/messages/1/content/1/input/content/ada@example.com");
});

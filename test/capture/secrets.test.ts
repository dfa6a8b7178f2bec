import fc from "fast-check";
import { expect, test } from "vitest";
import { maskCredentials } from "../../src/capture/secrets/mask.ts";
import { maskPersonal } from "../../src/core/report/quoting.ts";
import { awkwardText, damaged, holds, respell } from "../support/properties.ts";
import { APIS, entryOf, exchangesOf, scenario, writer } from "../support/scenario.ts";

const SECRET = "Zq8hunter2Zq8hunter2Zq8hunter2Zq8hunter2";
const messages = [{ role: "user", content: "Hi" }];
const captured = (call) =>
  exchangesOf([entryOf({ url: APIS.chat.url(), body: { model: "m", messages }, response: {}, ...call })])[0];
const saying = (content) => ({ messages: [{ role: "user", content }] });

test.each([
  ["a header", { headers: { Authorization: `Bearer ${SECRET}`, "x-anything": SECRET, cookie: SECRET } }],
  ["an app's own header", { headers: { "risu-header": encodeURIComponent(JSON.stringify({ "x-api-key": SECRET })) } }],
  ["a routing header", { headers: { "x-session-id": SECRET } }],
  ["a response header", { responseHeaders: { "set-cookie": SECRET } }],
  ["the URL", { url: `https://me:${SECRET}@example.com/v1/chat/completions?key=${SECRET}&other=${SECRET}#${SECRET}` }],
  ["the path", { url: `https://example.com/sk-${SECRET}/v1/chat/completions` }],
  [
    "an error that echoes it",
    { headers: { "x-api-key": SECRET }, status: 401, response: { error: { message: `Wrong key: ${SECRET}` } } },
  ],
  ["a body that is not JSON", { body: `key=${SECRET}` }],
  ["a body that was cut", { body: `{"model":"m","messages":${JSON.stringify(messages)},"api_key":"${SECRET}` }],
])("a credential in %s is not kept", (_name, call) => {
  expect(JSON.stringify(captured(call))).not.toContain("hunter2");
});

test.each([
  { api_key: SECRET },
  { apiKeys: { OpenAI: SECRET } },
  { apiKeys: [SECRET] },
  { proxy_password: "hunter2é" },
  { custom_include_headers: `X-Key: ${SECRET}` },
  { reverse_proxy: "https://me:hunter2@example.com" },
  { access: { oaiKey: SECRET } },
  { token: SECRET },
  { mcp_servers: [{ authorization_token: SECRET }] },
  { tools: [{ type: "mcp", authorization: SECRET, headers: { "X-Own": SECRET } }] },
  { providerOptions: { gateway: { byok: { anthropic: [{ k: SECRET }] } } } },
  saying(`OPENAI_API_KEY=\nsk-proj-${SECRET}`),
  saying(`Use AIza${SECRET}.`),
  saying(`Authorization: Basic ${SECRET}`),
  saying(`\u001b[32msk-${SECRET}\u001b[0m`),
  saying(`https://example.com/?next=a%20sk-${SECRET}`),
  saying(JSON.stringify({ user: "ada", password: 'hunter2"hunter2' })),
  saying(`The file says: ${JSON.stringify({ file: JSON.stringify({ db_password: "hunter2" }) })}`),
  saying("DB_PASSWORD=hunter2\nPORT=5432"),
  saying("Server=db;User Id=ada;Password=hunter2;"),
  saying("connect(password='hunter2')"),
  saying("redis://:hunter2@cache:6379"),
  saying(`Pay with rk_live_${SECRET}`),
  saying(`https://bucket.example.com/a.png?X-Amz-Signature=${SECRET}`),
])("a credential in the body is masked at equal length, once and for all: %j", (fields) => {
  const body = JSON.stringify({ model: "m", messages, ...fields });
  const kept = String(captured({ body }).body);
  expect(kept).not.toContain("hunter2");
  expect(Buffer.byteLength(kept)).toBe(Buffer.byteLength(body));
  expect(JSON.parse(kept).model).toBe("m");
  expect(captured({ body: kept }).body).toEqual(kept);
});

test("what only resembles a credential is left alone", () => {
  const body = JSON.stringify({
    model: "m",
    max_tokens: 5,
    prompt_cache_key: "shop-7",
    tools: [
      {
        type: "function",
        function: {
          name: "login",
          parameters: { properties: { password: { type: "string", description: "Theirs." } } },
        },
      },
    ],
    messages: [
      {
        role: "assistant",
        content: [
          { type: "tool_use", input: { key: "Enter" } },
          { type: "text", text: "A task-list-with-a-very-long-name-indeed." },
        ],
      },
    ],
  });
  expect(captured({ body }).body).toEqual(body);
});

test.each(["Cookie: theme=dark; sessionid=%", "STRIPE_KEY=%", '"password": "%"'])(
  "%s is masked for sharing",
  (line) => {
    expect(maskPersonal(line.replace("%", SECRET))).not.toContain("hunter2");
  },
);

test.each([
  ["after an escaped character", `密钥：sk-${SECRET}`],
  ["in JSON inside a string", JSON.stringify({ password: "hunter2" })],
  ["with escapes inside it", `?sig=a/b+${SECRET}=`],
])("a credential %s is masked however the JSON is spelled", (_name, text) =>
  holds(
    fc.property(fc.nat(), (seed) => {
      const body = respell({ model: "m", ...saying(text) }, writer(seed).random);
      const kept = String(captured({ body }).body);
      expect(JSON.parse(kept).messages[0].content).not.toContain("hunter2");
      expect(Buffer.byteLength(kept)).toBe(Buffer.byteLength(body));
    }),
  ),
);

test("masking hides no change, in any value under any name", () =>
  holds(
    fc.property(
      fc.constantFrom("password", "api_key", "headers", "column_headers", "cookie"),
      fc.uniqueArray(fc.stringMatching(/^[a-z]{1,20}$/), { minLength: 2, maxLength: 2 }),
      (name, [a, b]) => {
        const run = scenario("anthropic", { tools: 1, system: 100, result: 50 }).grow();
        for (const value of [a, b.padEnd(a.length, "Z").slice(0, a.length).replace(a, "Z".repeat(a.length))]) {
          run.chat.messages[1].call.args = { [name]: value };
          run.send();
        }
        expect(run.report().requests[1].change.pointer).toBe("/messages/1/content/1/input");
      },
    ),
  ));

test("a change in a masked value still shows", () => {
  const run = scenario("chat");
  const { system } = run.chat;
  for (const signature of ["a1b2c3d4", "e5f6a7b8"]) {
    run.chat.system = `See https://example.com/?sig=${signature}\n${system}`;
    run.turn();
  }
  expect(run.report().requests[1]).toMatchObject({ verdict: "miss", change: { pointer: "/messages/0/content" } });
});

test("masking keeps the length of any text, and keeps JSON valid", () => {
  const sample = JSON.stringify({ api_key: "é\\", a: [{ headers: { b: '"' } }], c: `Bearer ${SECRET}\n` });
  holds(
    fc.property(damaged(sample), (text) => Buffer.byteLength(maskCredentials(text, [])) === Buffer.byteLength(text)),
    1000,
  );
  holds(
    fc.property(
      awkwardText(),
      awkwardText(),
      fc.constantFrom("sk-", "Bearer ", "?key=", "-----BEGIN PRIVATE KEY-----\n"),
      (before, after, start) => {
        const json = JSON.stringify({ password: before, text: `${before} ${start}${SECRET}${after}` });
        expect(JSON.stringify(JSON.parse(maskCredentials(json, [])))).not.toContain("hunter2");
      },
    ),
    500,
  );
});

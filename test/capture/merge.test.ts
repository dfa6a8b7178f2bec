import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeSessions } from "../../src/capture/merge.ts";
import { harParts } from "../../src/export/har.ts";
import { holds } from "../support/properties.ts";
import { exchangesOf, scenario } from "../support/scenario.ts";
import { jsonLines, pair, recorded } from "./formats.ts";
import { read } from "./support.ts";

async function merged(...sessions) {
  const all = [];
  for await (const exchange of mergeSessions(sessions)) all.push(exchange);
  return all;
}

const { entries } = scenario("anthropic", { stream: true, system: 300, result: 50 }).turns(6);
const calls = exchangesOf(entries);
const later = (ms) => (call) => ({ ...call, startedAt: call.startedAt + ms });
const answeredAs = (name) => (call) => ({ ...call, response: call.response.replace("answer_", name) });
const real = calls.map(answeredAs("msg_01XFDUDYJgAACzvnptvV"));

test("any overlapping parts of a session join to each call once, with distinct ids and entries", () =>
  holds(
    fc.asyncProperty(fc.array(fc.shuffledSubarray(entries), { maxLength: 4 }), async (parts) => {
      const all = await merged(...parts.map(exchangesOf));
      const wanted = new Set(parts.flat().map(({ request }) => request.postData.text));
      expect(all.map(({ body }) => body).sort()).toEqual([...wanted].sort());
      expect(new Set(all.flatMap(({ id, entry }) => [id, entry])).size).toBe(2 * all.length);
    }),
    40,
  ));

test("a HAR's calls are known again in a saved session, a recorder's file and an indented log", async () => {
  const seenByRecorder = entries.map((entry) => ({
    ...entry,
    startedDateTime: new Date(Date.parse(entry.startedDateTime) + 12).toISOString(),
    request: { ...entry.request, url: "http://127.0.0.1:4000/v1/messages" },
  }));
  const indented = JSON.stringify(entries.map(pair), null, 2);
  for (const copy of [
    [...harParts(calls)].join(""),
    await recorded(seenByRecorder),
    jsonLines(entries.map(pair)),
    indented,
  ])
    expect(await merged(calls, (await read(copy)).exchanges)).toHaveLength(6);
});

test.each([
  ["another run against a mock", calls, calls.map(later(300))],
  ["another user at the same moment", real, calls.map(answeredAs("msg_01AAAAAAAAAAAAAAAAAAAA"))],
  [
    "another prompt at the same moment",
    calls,
    calls.map((call) => ({ ...call, body: String(call.body).replace("1024", "1025") })),
  ],
])("%s is kept", async (_, first, second) => {
  expect(await merged(first, second)).toHaveLength(12);
});

test("like calls within one session are all kept, and each stands for one in the next", async () => {
  expect(await merged([calls[0], calls[0]], [calls[0], calls[0], calls[0]])).toHaveLength(3);
});

test.each([
  ["its response", { response: "", gaps: ["response-missing"] }],
  ["its request", { body: "", gaps: ["request-missing"] }],
  [
    "its true bytes",
    { body: '{"rebuilt":1}', gaps: ["approximate"], source: "server", startedAt: real[0].startedAt - 2000 },
  ],
])("a copy that lacks %s gives way to a whole one, in either order", async (_, loss) => {
  const [whole, lacking] = [real[0], { ...real[0], ...loss }];
  expect(await merged([lacking], [whole])).toMatchObject([{ body: whole.body, gaps: [] }]);
  expect(await merged([whole], [lacking])).toMatchObject([{ body: whole.body, gaps: [] }]);
  expect(await merged([lacking], [lacking])).toMatchObject([loss]);
});

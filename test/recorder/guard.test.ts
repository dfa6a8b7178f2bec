import { once } from "node:events";
import { request } from "node:http";
import { beforeEach, expect, test } from "vitest";
import { recordFrom, send, serve } from "./support.ts";

let reached = [];
let recorder = {};
let other = "";

beforeEach(async () => {
  reached = [];
  other = await serve((_, response) => response.end(String(reached.push("other"))));
  recorder = await recordFrom(
    await serve((_, response) => {
      reached.push("upstream");
      response.writeHead(307, { location: other }).end();
    }),
  );
});

test.each([
  ["a foreign Host", { host: "rebound.example" }, 403],
  ["a Host that only starts like ours", { host: "localhost.example" }, 403],
  ["a web page", { origin: "https://page.example" }, 403],
  ["a page on loopback", { origin: "http://127.0.0.1:3000" }, 403],
  ["a sandboxed page", { origin: "null" }, 403],
  ["a page's image or link", { "sec-fetch-site": "cross-site" }, 403],
  ["an extension, which gets only the feed", { origin: "chrome-extension://abc" }, 403],
  ["a page's WebSocket", { connection: "upgrade", upgrade: "websocket", origin: "https://page.example" }, 403],
  ["a WebSocket to a foreign Host", { connection: "upgrade", upgrade: "websocket", host: "rebound.example" }, 403],
])("refuses %s", async (_, headers, status) => {
  const answer = await send(recorder.url, { headers });
  expect(answer.status).toBe(status);
  expect(answer.response.headers).not.toHaveProperty("access-control-allow-origin");
  expect(reached).toEqual([]);
});

test("refuses an absolute request target", async () => {
  expect((await send(recorder.url, { path: `${other}/v1/messages` })).status).toBe(400);
  expect(reached).toEqual([]);
});

test("refuses CONNECT", async () => {
  const [response, socket] = await once(
    request(recorder.url, { method: "CONNECT", path: new URL(other).host }).end(),
    "connect",
  );
  socket.destroy();
  expect([response.statusCode, reached]).toEqual([405, []]);
});

test("a target that starts with two slashes stays on the upstream", async () => {
  await send(recorder.url, { path: `//${new URL(other).host}/v1/messages` });
  expect(reached).toEqual(["upstream"]);
});

test("hands a redirect back without following it", async () => {
  const { status, response } = await send(recorder.url);
  expect([status, response.headers.location, reached]).toEqual([307, other, ["upstream"]]);
});

test("lets through a client that offers HTTP/2, as Java's does", async () => {
  expect((await send(recorder.url, { headers: { connection: "Upgrade", upgrade: "h2c" } })).status).toBe(307);
});

import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { followFeed } from "../../src/recorder/feed-client.ts";
import { until } from "../support/until.ts";
import { open, prompt, recordFrom, send, serve } from "./support.ts";

const startRecording = async (options) => recordFrom(await serve((_, response) => response.end("{}")), options);

async function follow(address) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const seen = { exchanges: [], states: [], stop };
  await followFeed(address, {
    signal: stop.signal,
    onExchange: (exchange) => seen.exchanges.push(exchange),
    onState: (state) => seen.states.push(state),
  });
  return seen;
}

/** A line to the feed that breaks after each of the given numbers of bytes, and then holds. */
async function flakyLine(feed, allowances) {
  const address = new URL(feed);
  const { port } = address;
  const server = createServer((near) => {
    let allowance = allowances.shift() ?? Number.POSITIVE_INFINITY;
    const far = connect(Number(port), "127.0.0.1").on("error", () => {});
    near.on("error", () => {}).pipe(far);
    far.on("end", () => near.end());
    far.on("data", (data) => {
      near.write(data.subarray(0, allowance));
      allowance -= data.length;
      if (allowance > 0) return;
      far.destroy();
      near.end();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  address.port = server.address().port;
  return address.href;
}

test("gives earlier calls and then live ones, marked as the server's, and says when the run ends", async () => {
  const recorder = await startRecording();
  await send(recorder.url, { body: prompt("before 🙂") });
  const seen = await follow(` ${recorder.feed}\n`);
  await send(recorder.url, { body: prompt("after") });
  await recorder.close();
  await until(() => seen.states.includes("off"));
  expect(seen.states).toEqual(["connected", "off"]);
  expect(seen.exchanges).toMatchObject([
    { body: prompt("before 🙂"), source: "server" },
    { body: prompt("after"), source: "server" },
  ]);
});

test("resumes after breaks in mid-record with nothing lost or doubled", async () => {
  const recorder = await startRecording();
  const bodies = Array.from({ length: 30 }, (_, i) => prompt(`${"Shared text. ".repeat(100)}${i}`));
  const seen = await follow(await flakyLine(recorder.feed, [1000, 10, 777, 901]));
  for (const body of bodies) await send(recorder.url, { body });
  await until(() => seen.exchanges.length >= bodies.length);
  expect(seen.exchanges.map(({ body }) => body)).toEqual(bodies);
  expect(seen.states).toContain("reconnecting");

  const again = await follow(recorder.feed);
  await until(() => again.exchanges.length === bodies.length);
  expect(again.exchanges).toEqual(seen.exchanges);
});

test("finds the next run at the same address, and gives its calls ids of their own", async () => {
  const first = await startRecording({ token: "same" });
  const seen = await follow(first.feed);
  await send(first.url, { body: prompt("one") });
  await first.close();
  const second = await startRecording({ token: "same", ports: [[Number(new URL(first.url).port)]] });
  for (const text of ["two", "three"]) await send(second.url, { body: prompt(text) });
  await until(() => seen.exchanges.length === 3);
  expect(seen.exchanges.map(({ body }) => body)).toEqual(["one", "two", "three"].map((text) => prompt(text)));
  expect(new Set(seen.exchanges.map(({ id }) => id)).size).toBe(3);
  expect(seen.states).toEqual(["connected", "off", "connected"]);
});

test("says nothing more once it is stopped", async () => {
  const recorder = await startRecording();
  const [stopped, witness] = [await follow(recorder.feed), await follow(recorder.feed)];
  stopped.stop.abort();
  await send(recorder.url);
  await until(() => witness.exchanges.length);
  expect(stopped).toMatchObject({ exchanges: [], states: ["connected"] });
});

test("explains an address that does not work", async () => {
  const recorder = await startRecording();
  const stranger = await serve((_, response) => response.end("<html>"));
  await expect(follow("nonsense")).rejects.toThrow("Paste the whole address");
  await expect(follow(recorder.url)).rejects.toThrow("Paste the whole address");
  await expect(follow(`${recorder.url}/_coldbyte/stale`)).rejects.toThrow("prints a new one");
  await expect(follow(`${stranger}/_coldbyte/token`)).rejects.toThrow("not a recorder");
  await recorder.close();
  await expect(follow(recorder.feed)).rejects.toThrow("No recorder answers");
});

test("is read-only, and opens only to an extension or a program with the token", async () => {
  const recorder = await startRecording();
  const path = new URL(recorder.feed).pathname;
  const ask = async (options) => {
    const response = await open(recorder.url, { method: "GET", path, body: "", ...options });
    response.destroy();
    return [response.statusCode, response.headers["access-control-allow-origin"]];
  };
  for (const origin of ["chrome-extension://abc", "moz-extension://1-2"]) {
    expect(await ask({ headers: { origin } })).toEqual([200, origin]);
  }
  expect(await ask({ headers: { origin: "https://page.example" } })).toEqual([403, undefined]);
  expect(await ask({ headers: { "sec-fetch-site": "cross-site" } })).toEqual([403, undefined]);
  expect(await ask({ headers: { host: "rebound.example" } })).toEqual([403, undefined]);
  expect(await ask({ path: `${path.slice(0, -1)}x` })).toEqual([403, undefined]);
  expect(await ask({ method: "POST" })).toEqual([405, undefined]);
  expect(await ask({ path: `${path}?from=-1` })).toEqual([400, undefined]);
  expect(new URL((await startRecording()).feed).pathname).not.toBe(path);
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream, mkdtempSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { builtPath } from "../../src/built.ts";
import { readCapture } from "../../src/capture/file.ts";
import { startDemo } from "../../src/demo/server.ts";
import { startRecorder } from "../../src/recorder/recorder.ts";
import { until } from "../support/until.ts";

// Everything that these helpers start ends with the test that started it.

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "coldbyte-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export async function serve(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Slow enough for a busy Chromium to keep a chat stream's events, and to cancel it before it closes. */
export const BROWSER_PACE = 20;

export async function standIn(pace = 0) {
  const demo = await startDemo({ pace });
  onTestFinished(() => demo.close());
  return demo;
}

export async function readExchanges(path) {
  const exchanges = [];
  for await (const exchange of readCapture(createReadStream(path), () => {})) exchanges.push(exchange);
  return exchanges;
}

/** A recorder in this process. */
export async function recordFrom(upstream) {
  const out = join(scratch(), "session.jsonl");
  const events = [];
  const recorder = await startRecorder({ upstream: new URL(upstream), out, onEvent: (item) => events.push(item) });
  let closing: ReturnType<typeof recorder.close> | undefined;
  const close = () => (closing ??= recorder.close());
  onTestFinished(close);
  return { ...recorder, out, events, close, exchanges: () => readExchanges(out) };
}

/** The built command, as a process. `wrapper` is a command that runs it. */
export function coldbyte(args, { wrapper = [], ...options } = {}) {
  const [program, ...rest] = [...wrapper, process.execPath, builtPath("node", "cli.js"), ...args];
  const child = spawn(program, rest, options);
  const run = { child, stdout: "", stderr: "", status: once(child, "close").then(([status]) => status) };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      run[name] += text;
    });
  }
  onTestFinished(async () => {
    child.kill();
    await run.status;
  });
  return run;
}

export async function recordCommand(upstream, options = {}) {
  const out = join(scratch(), "session.jsonl");
  const run = coldbyte(["record", "--upstream", upstream, "--port", "0", "--out", out], options);
  const [feed, url] = await until(() => /(http:\S+)\/_coldbyte\/\w+(?=\n)/.exec(run.stdout));
  return Object.assign(run, { out, feed, url });
}

export const prompt = (text = "Hello", rest = {}) =>
  JSON.stringify({ model: "claude-sonnet-4-6", max_tokens: 9, messages: [{ role: "user", content: text }], ...rest });

/** Resolves with the response's headers. Unlike fetch, it sends any header and decodes nothing. */
export async function open(url, { body = prompt(), ...options } = {}) {
  const outgoing = request(url, { method: "POST", path: "/v1/messages", agent: false, ...options });
  const [response] = await once(outgoing.end(body), "response");
  return response;
}

export async function send(url, options = {}) {
  const response = await open(url, options);
  const bytes = await buffer(response);
  return { response, status: response.statusCode, bytes, text: bytes.toString() };
}

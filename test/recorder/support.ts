import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createReadStream, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { inflateRawSync } from "node:zlib";
import { onTestFinished } from "vitest";
import { builtPath } from "../../src/built.ts";
import { readCapture } from "../../src/capture/file.ts";
import { startDemo } from "../../src/demo/server.ts";
import { startRecorder } from "../../src/recorder/recorder.ts";
import { routeTo } from "../../src/recorder/routes.ts";
import { until } from "../support/until.ts";

// Everything that these helpers start ends with the test that started it.

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "coldbyte-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export const serve = (handler) => listening(createServer(handler));

export async function listening(server) {
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 1024 }), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export const hasOpenssl = () => spawnSync("openssl", ["version"]).status === 0;

/** An HTTPS server, and the path of the certificate that a client must trust. */
export async function serveSecurely(handler) {
  const cwd = scratch();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out cert";
  spawnSync("openssl", `${request} -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1`.split(" "), { cwd });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
  const server = createSecureServer({ key, cert }, handler);
  return { server, url: (await listening(server)).replace("http", "https"), trust: join(cwd, "cert") };
}

/** All that a session file holds, unpacked by zlib alone. */
export function unpacked(path) {
  let text = Buffer.alloc(0);
  for (const line of readFileSync(path, "utf8").trim().split("\n").slice(1)) {
    const dictionary = text.length ? text.subarray(-32_768) : undefined;
    text = Buffer.concat([text, inflateRawSync(Buffer.from(JSON.parse(line).deflate, "base64"), { dictionary })]);
  }
  return text.toString();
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
export async function recordFrom(upstream, options = {}) {
  const out = join(scratch(), "session.jsonl");
  const events = [];
  const note = (item) => events.push(item);
  const routes = [upstream].flat().map((url) => routeTo(new URL(url)));
  const recorder = await startRecorder({ routes, out, onRow: note, onTrouble: note, ...options });
  let closing: ReturnType<typeof recorder.close> | undefined;
  const close = () => (closing ??= recorder.close());
  onTestFinished(close);
  return { ...recorder, out, events, close, exchanges: () => readExchanges(out) };
}

/** Without the proxies and base URLs of whoever runs the tests, which would lead away from loopback. */
export const ownEnvironment = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !/_proxy$|_(URL|BASE|ENDPOINT)$/i.test(name)));

/** The built command, as a process. `wrapper` is a command that runs it. */
export function coldbyte(args, { wrapper = [], env = ownEnvironment(), ...options } = {}) {
  const [program, ...rest] = [...wrapper, process.execPath, builtPath("node", "cli.js"), ...args];
  const child = spawn(program, rest, { ...options, env: { COLDBYTE_HOME: scratch(), ...env } });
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

export async function recordCommand(upstream, { args = [], ...options } = {}) {
  const out = join(scratch(), "session.jsonl");
  const run = coldbyte(["record", "--upstream", upstream, "--port", "0", "--out", out, ...args], options);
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

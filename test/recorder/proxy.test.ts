import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import {
  coldbyte,
  hasOpenssl,
  listening,
  readExchanges,
  recordCommand,
  scratch,
  send,
  serveSecurely,
} from "./support.ts";

/** A proxy that tunnels to one server, and answers plain requests itself. */
async function proxyTo(upstream) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(`${request.method} ${request.url}`);
    response.end("from the proxy");
  });
  server.on("connect", (request, near) => {
    seen.push(`CONNECT ${request.url} ${atob(request.headers["proxy-authorization"]?.slice(6) ?? "")}`.trim());
    const far = connect(Number(new URL(upstream).port), "127.0.0.1", () => {
      near.write("HTTP/1.1 200 OK\r\n\r\n");
      near.pipe(far).pipe(near);
    });
    for (const socket of [near, far]) onTestFinished(() => void socket.on("error", () => {}).destroy());
  });
  return { url: await listening(server), seen };
}

describe.skipIf(process.platform === "win32" || !hasOpenssl())("an HTTPS upstream", () => {
  const secure = () => serveSecurely((request, response) => request.resume().on("end", () => response.end("{}")));

  test("is reached only if it is trusted", async () => {
    const { url, trust } = await secure();
    const [trusting, wary] = await Promise.all(
      [{ NODE_EXTRA_CA_CERTS: trust }, {}].map((env) => recordCommand(url, { env })),
    );
    expect(await send(trusting.url)).toMatchObject({ status: 200, text: "{}" });
    expect(await send(wary.url)).toMatchObject({ status: 502, text: expect.stringContaining("certificate") });
  });

  test("is reached through HTTPS_PROXY, by calls and by sockets, unless NO_PROXY names it", async () => {
    const { server, url, trust } = await secure();
    new WebSocketServer({ server }).on("connection", (socket) => socket.close(4000));
    const proxy = await proxyTo(url);
    const env = { NODE_EXTRA_CA_CERTS: trust, HTTPS_PROXY: proxy.url.replace("//", "//me:pass@") };
    const [through, around] = await Promise.all(
      [env, { ...env, NO_PROXY: "127.0.0.1" }].map((env) => recordCommand(url, { env })),
    );
    expect([(await send(around.url)).text, proxy.seen]).toEqual(["{}", []]);
    expect((await send(through.url)).text).toBe("{}");
    expect((await once(new WebSocket(`${through.url}/v1/responses`), "close"))[0]).toBe(4000);
    expect(proxy.seen).toEqual(Array(2).fill(`CONNECT ${new URL(url).host} me:pass`));
    expect(await readExchanges(through.out)).toMatchObject([{ url: `${url}/v1/messages`, response: "{}" }]);
  });
});

test("HTTP_PROXY serves a plain upstream", async () => {
  const upstream = await listening(createServer());
  const proxy = await proxyTo(upstream);
  const run = await recordCommand(upstream, { env: { HTTP_PROXY: proxy.url } });
  expect([(await send(run.url)).text, proxy.seen]).toEqual(["from the proxy", [`POST ${upstream}/v1/messages`]]);
});

test("a proxy that is down gives 502, and says that it was the proxy's way", async () => {
  const [upstream, proxy] = [createServer(), createServer()];
  const [url, HTTP_PROXY] = [await listening(upstream), await listening(proxy)];
  const run = await recordCommand(url, { env: { HTTP_PROXY } });
  await once(proxy.close(), "close");
  expect(await send(run.url)).toMatchObject({ status: 502, text: expect.stringContaining("through the proxy") });
});

test("a proxy that cannot be used is refused at the start, and its password is not shown", async () => {
  const upstream = await listening(createServer());
  const env = { ALL_PROXY: upstream.replace("http://", "socks5://me:SECRET@") };
  const run = coldbyte(["record", "--upstream", upstream, "--port", "0"], { env, cwd: scratch() });
  expect([await run.status, run.stderr]).toEqual([2, expect.stringContaining("NO_PROXY")]);
  expect(run.stderr).not.toContain("SECRET");
});

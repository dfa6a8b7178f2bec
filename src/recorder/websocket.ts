import { type IncomingMessage, ServerResponse } from "node:http";
import { WebSocket, WebSocketServer } from "ws";
import type { Passage } from "./forward.ts";
import { refuse } from "./guard.ts";
import { endToEnd, headerList } from "./headers.ts";
import { SocketCalls } from "./socket-calls.ts";
import { failureOf, MAX_HEADER_SIZE } from "./upstreams.ts";

/** Each side of the recorder has a handshake of its own. */
const HANDSHAKE = ["key", "version", "extensions", "accept", "protocol"].map((name) => `sec-websocket-${name}`);
/** The client and the provider answer each other's pings, and set their own limits on a message. */
const TRANSPARENT = { autoPong: false, maxPayload: 0 };
/** Unsent bytes past which the sender is made to wait. */
const MOST_BUFFERED = 2 ** 20;

/** A response on a socket that the HTTP server has let go of. */
export function responseOn(request: IncomingMessage): ServerResponse {
  const response = new ServerResponse(request);
  response.shouldKeepAlive = false;
  response.assignSocket(request.socket);
  return response.on("finish", () => request.socket.destroySoon());
}

/** Carries a WebSocket to its target, and copies each Responses call made over it. Resolves when it is over. */
export async function forwardSocket(request: IncomingMessage, head: Buffer, passage: Passage): Promise<void> {
  const closed = new Promise((resolve) => request.socket.on("close", resolve));
  try {
    const end = connect(request, head, passage);
    await closed;
    await end();
  } catch (error) {
    refuse(responseOn(request), 400, failureOf(passage.target, error as Error));
  }
}

/** Throws for a handshake that is not valid. Gives what must follow once the client has gone. */
function connect(request: IncomingMessage, head: Buffer, { target, upstreams, destination }: Passage) {
  const passed = headerList(endToEnd(request.rawHeaders, "host", ...HANDSHAKE));
  const far = new WebSocket(target.origin + target.path, request.headers["sec-websocket-protocol"]?.split(/\s*,\s*/), {
    ...TRANSPARENT,
    agent: upstreams.agentFor(target.origin, { tunnel: true }),
    headers: Object.fromEntries(passed.map(({ name, value }) => [name, value])),
    maxHeaderSize: MAX_HEADER_SIZE,
  });
  let answer: IncomingMessage | undefined;
  let calls: SocketCalls | undefined;

  far.on("error", (error) => {
    if (!answer && request.socket.writable) refuse(responseOn(request), 502, failureOf(target, error));
  });
  far.on("close", () => answer?.statusCode === 101 && !calls && request.socket.destroy());
  // A client may fall back to HTTP at a refusal, so it gets the provider's own.
  far.on("unexpected-response", (_, refusal) => {
    answer = refusal.on("error", () => request.socket.destroy());
    const status = Math.max(refusal.statusCode ?? 0, 200);
    refusal.pipe(responseOn(request).writeHead(status, endToEnd(refusal.rawHeaders, "transfer-encoding")));
  });
  far.on("upgrade", (upgrade) => {
    answer = upgrade;
  });
  far.on("open", () => {
    const responseHeaders = endToEnd(answer?.rawHeaders ?? [], ...HANDSHAKE);
    const server = new WebSocketServer({
      ...TRANSPARENT,
      noServer: true,
      handleProtocols: () => far.protocol || false,
    });
    server.on("headers", (lines) =>
      lines.push(...headerList(responseHeaders).map(({ name, value }) => `${name}: ${value}`)),
    );
    server.handleUpgrade(request, request.socket, head, (near) => {
      const callHead = { method: "POST", url: target.origin + target.path, requestHeaders: request.rawHeaders };
      calls = new SocketCalls(callHead, responseHeaders, destination);
      carry(near, far, calls, "sent");
      carry(far, near, calls, "received");
    });
  });
  return () => (calls ? calls.end() : far.terminate());
}

/** Passes all that one side does to the other, in order. What ends a call waits until the call is stored. */
function carry(from: WebSocket, to: WebSocket, calls: SocketCalls, way: "sent" | "received"): void {
  let queue: Promise<unknown> = Promise.resolve();
  const inTurn = (wait: Promise<unknown> | undefined, act: () => void) => {
    queue = queue.then(() => wait).then(act);
  };
  from.on("message", (data: Buffer, binary) =>
    inTurn(binary ? undefined : calls[way](data), () => {
      to.send(data, { binary }, () => from.resume());
      if (to.bufferedAmount > MOST_BUFFERED) from.pause();
    }),
  );
  from.on("ping", (data) => to.ping(data)).on("pong", (data) => to.pong(data));
  // An error is followed by a close, which passes it on.
  from.on("error", () => {});
  from.on("close", (code, reason) =>
    inTurn(calls.end(), () => {
      to.resume();
      // These two codes are never sent: they stand for a close with no code, and for a broken connection.
      if (code === 1005) to.close();
      else if (code === 1006) to.terminate();
      else to.close(code, reason);
    }),
  );
}

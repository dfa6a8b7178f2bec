import { once } from "node:events";
import { createServer, IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Feed } from "./feed.ts";
import { forward } from "./forward.ts";
import { isForFeed, objectionTo, refuse } from "./guard.ts";
import { type Outcome, Recording, type RecordingOptions } from "./recording.ts";
import type { Route } from "./routes.ts";
import { MAX_HEADER_SIZE, Upstreams } from "./upstreams.ts";
import { forwardSocket, responseOn } from "./websocket.ts";

export interface RecorderOptions extends RecordingOptions {
  /** Each gets a port of its own, since SDKs do not all keep a path in their base URL. */
  routes: Route[];
  /** For each route, the ports to try in turn. 0, the default, takes any free port. */
  ports?: number[][];
  /** The feed's token. Without one, it is new for each run. */
  token?: string;
}

export interface Recorder {
  /** For each route, the origin that stands in for the upstream's. */
  urls: string[];
  /** The first of them. */
  url: string;
  /** The address for "Connect to recorder". */
  feed: string;
  /** Cuts off the calls under way, and keeps what there is of them. */
  close(): Promise<Outcome>;
}

export async function startRecorder({ routes, ports, token, ...options }: RecorderOptions): Promise<Recorder> {
  const feed = new Feed(token);
  const destination = new Recording(options, (line) => feed.publish(line));
  const upstreams = new Upstreams();
  /** What carries a call, and how to learn that the call has been handed to the recording. */
  const underWay = new Map<{ destroy(): void }, Promise<unknown>>();

  function track(carrier: { destroy(): void }, ended: Promise<unknown>): void {
    underWay.set(carrier, ended);
    ended.then(() => underWay.delete(carrier));
  }

  function serverFor(route: Route): Server {
    const passageOf = ({ url = "/" }: IncomingMessage) => ({ target: route(url), upstreams, destination });
    // Clients close idle connections first, so that a call never meets one as it closes.
    const settings = { maxHeaderSize: MAX_HEADER_SIZE, requestTimeout: 0, keepAliveTimeout: 0 };
    return createServer({ ...settings, IncomingMessage: Request })
      .on("request", (request, response) => {
        const objection = objectionTo(request);
        if (objection) refuse(response, ...objection);
        else if (isForFeed(request)) feed.serve(request, response);
        else {
          track(response, new Promise((resolve) => response.on("close", resolve)));
          forward(request, response, passageOf(request));
        }
      })
      .on("upgrade", (request, socket, head) => {
        socket.on("error", () => socket.destroy());
        const objection = isForFeed(request) ? NO_SOCKET : objectionTo(request);
        if (objection) refuse(responseOn(request), ...objection);
        else track(socket, forwardSocket(request, head, passageOf(request)));
      })
      .on("connect", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 405 Method Not Allowed\r\n\r\n"));
  }

  const servers = routes.map(serverFor);
  const urls: string[] = [];
  try {
    for (const [i, server] of servers.entries()) urls.push(await listen(server, ports?.[i] ?? [0]));
    await destination.start();
  } catch (error) {
    for (const server of servers) server.close().closeAllConnections();
    await destination.stop();
    throw error;
  }

  const [url = ""] = urls;
  return {
    urls,
    url,
    feed: url + feed.path,
    async close() {
      for (const server of servers) server.close();
      for (const carrier of underWay.keys()) carrier.destroy();
      await Promise.all(underWay.values());
      await nextTurn();
      try {
        return await destination.finish();
      } finally {
        await feed.end();
        for (const server of servers) server.closeAllConnections();
        upstreams.close();
      }
    },
  };
}

const NO_SOCKET: [number, string] = [400, "The feed is not a WebSocket."];

/** Node hands over the connection at any offer to upgrade. An offer of HTTP/2, as Java's, is an ordinary request. */
class Request extends IncomingMessage {
  declare private offers: boolean;

  get upgrade(): boolean {
    return this.offers && (this.method === "CONNECT" || /websocket/i.test(this.headers.upgrade ?? ""));
  }

  set upgrade(offers: boolean) {
    this.offers = offers;
  }
}

async function listen(server: Server, [port, ...others]: number[]): Promise<string> {
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  } catch (error) {
    if (!others.length) throw error;
    return listen(server, others);
  }
}

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Feed } from "./feed.ts";
import { forward, type Keep } from "./forward.ts";
import { isForFeed, objectionTo, refuse } from "./guard.ts";
import { MAX_HEADER_SIZE, Upstream } from "./upstream.ts";
import type { Outcome, RecorderEvent, Session } from "./worker.ts";
import { startWorkerThread } from "./worker-thread.ts";

export interface RecorderOptions extends Session {
  upstream: URL;
  /** 0 takes any free port. */
  port?: number;
  onEvent?: (event: RecorderEvent) => void;
}

export interface Recorder {
  /** The origin that stands in for the upstream's. */
  url: string;
  /** The address for "Connect to recorder". */
  feed: string;
  /** Cuts off the calls under way, and keeps what there is of them. */
  close(): Promise<Outcome>;
}

/** The longest that the end of a call waits for its record, or the recorder's end for the feed's readers. */
const PATIENCE_MS = 2000;

export async function startRecorder({
  upstream: target,
  port = 0,
  onEvent = () => {},
  ...session
}: RecorderOptions): Promise<Recorder> {
  // Clients close idle connections first, so that a call never meets one as it closes.
  const server = createServer({ maxHeaderSize: MAX_HEADER_SIZE, requestTimeout: 0, keepAliveTimeout: 0 });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const starting = startWorkerThread(session, onEvent);

  const upstream = new Upstream(target);
  const feed = new Feed();
  const underWay = new Set<ServerResponse>();

  const store: Keep = async (call) => {
    try {
      // The bytes that are ready leave before the call is copied to the other thread.
      await nextTurn();
      const record = await (await starting).store(call());
      if (record) feed.publish(record);
    } catch (error) {
      onEvent({ notice: `A call passed and could not be recorded: ${(error as Error).message}` });
    }
  };

  server.on("request", (request: IncomingMessage, response: ServerResponse) => {
    const objection = objectionTo(request);
    if (objection) refuse(response, ...objection);
    else if (isForFeed(request)) feed.serve(request, response);
    else {
      underWay.add(response.on("close", () => underWay.delete(response)));
      forward(request, response, upstream, (call) => withinPatience(store(call)));
    }
  });
  server.on("connect", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 405 Method Not Allowed\r\n\r\n"));

  const recording = await starting.catch((error) => {
    server.close().closeAllConnections();
    throw error;
  });

  return {
    url,
    feed: url + feed.path,
    async close() {
      server.close();
      await Promise.all([...underWay].map((response) => once(response.destroy(), "close")));
      await nextTurn();
      try {
        return await recording.finish();
      } finally {
        await withinPatience(feed.end());
        server.closeAllConnections();
        upstream.close();
      }
    },
  };
}

function withinPatience(work: Promise<void>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS);
    work.then(resolve).finally(() => clearTimeout(timer));
  });
}

import { EventSourceParserStream } from "eventsource-parser/stream";
import { LogReader } from "../capture/log.ts";
import { SESSION_FILE_HEADER } from "../capture/session/format.ts";
import { LineReader } from "../capture/session/lines.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import { FEED_PATH, LOOPBACK_NAMES } from "./address.ts";

export interface FeedListener {
  /** Every call of this run and of later ones, once each. A call has the same id on every connection, and no other has. */
  onExchange: (exchange: Exchange) => void;
  /** `off` when a run has ended, until the next one is `connected`. Nothing is reported once `signal` aborts. */
  onState: (state: "connected" | "reconnecting" | "off") => void;
  signal: AbortSignal;
}

interface Connection {
  run: string;
  events: ReadableStreamDefaultReader<{ event?: string | undefined; data: string }>;
}

/** Shorter than the shortest run of a command under the recorder. */
const RETRY_MS = 250;
const CONNECT_MS = 10_000;

/** Something answered, and it is not this user's recorder. */
class Refusal extends Error {}

const startOf = (id: string) => ({ id, received: 0, lines: new LineReader(), log: new LogReader() });

/**
 * Resolves once connected, or rejects with words for the user. From then until `signal` aborts,
 * it resumes after a break and waits for the next run at the same address.
 */
export async function followFeed(address: string, { onExchange, onState, signal }: FeedListener): Promise<void> {
  const url = feedUrl(address);
  let run = startOf("");

  /** Whether the run ended, as opposed to the connection breaking. */
  async function drain({ events }: Connection): Promise<boolean> {
    for (;;) {
      const next = await events.read().catch(() => undefined);
      if (!next?.value || signal.aborted) return false;
      if (next.value.event === "end") return true;
      const record = run.lines.read(next.value.data);
      run.log.add(record);
      run.received++;
      onExchange({ ...run.log.unpack(record), id: `server-${run.id}-${record.exchange.id}` });
    }
  }

  async function reconnect(): Promise<Connection | undefined> {
    while (!signal.aborted) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      // No recorder, or something else on its port: either may pass, and the state already says so.
      const connection = await connect(new URL(`?run=${run.id}&from=${run.received}`, url), signal).catch(
        () => undefined,
      );
      if (connection) return connection;
    }
    return undefined;
  }

  async function follow(first: Connection): Promise<void> {
    for (
      let connection: Connection | undefined = first;
      connection && !signal.aborted;
      connection = await reconnect()
    ) {
      if (connection.run !== run.id) run = startOf(connection.run);
      onState("connected");
      const ended = await drain(connection);
      if (!signal.aborted) onState(ended ? "off" : "reconnecting");
    }
  }

  // A line that cannot be read would come again on every connection, so it ends the following.
  follow(await connect(url, signal)).catch(() => signal.aborted || onState("off"));
}

function feedUrl(address: string): URL {
  const url = URL.canParse(address.trim()) ? new URL(address.trim()) : undefined;
  if (url?.protocol === "http:" && LOOPBACK_NAMES.includes(url.hostname) && url.pathname.startsWith(FEED_PATH)) {
    return url;
  }
  throw new Error(`Paste the whole address that coldbyte record printed: http://127.0.0.1:PORT${FEED_PATH}TOKEN.`);
}

async function connect(url: URL, signal: AbortSignal): Promise<Connection> {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), CONNECT_MS);
  try {
    const response = await fetch(url, {
      signal: AbortSignal.any([signal, patience.signal]),
      credentials: "omit",
      redirect: "error",
    });
    if (!response.ok || !response.body) {
      await response.body?.cancel();
      throw new Refusal(
        "That address was refused. Copy it again: coldbyte record prints a new one if its token has changed.",
      );
    }
    const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    const reader = events.getReader();
    const { value: header } = await reader.read();
    if (header?.data === SESSION_FILE_HEADER && header.id) return { run: header.id, events: reader };
    await reader.cancel();
    throw new Refusal("That is not a recorder of this version of Coldbyte. Update the extension and the command.");
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Error(`No recorder answers at ${url.host}. Check that coldbyte record is still running.`);
  } finally {
    clearTimeout(timer);
  }
}

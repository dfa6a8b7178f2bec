import { EventSourceParserStream } from "eventsource-parser/stream";
import { LogReader, type LogRecord, SESSION_FILE_HEADER } from "../capture/log.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import { FEED_PATH, LOOPBACK_NAMES } from "./address.ts";

export interface FeedListener {
  /** Every call of the recorder's run, once each. A call has the same id on every connection. */
  onExchange: (exchange: Exchange) => void;
  /** `off` when the recorder has ended its run. Nothing is reported once `signal` aborts. */
  onState: (state: "connected" | "reconnecting" | "off") => void;
  signal: AbortSignal;
}

type Events = ReadableStreamDefaultReader<{ event?: string | undefined; data: string }>;

const RETRY_MS = 500;
const CONNECT_MS = 10_000;

/** Something answered, and it is not this run of the recorder: trying again would not help. */
class Refusal extends Error {}

/** Resolves once connected, or rejects with words for the user. Resumes by itself after a break. */
export async function followFeed(address: string, { onExchange, onState, signal }: FeedListener): Promise<void> {
  const url = feedUrl(address);
  const log = new LogReader();
  let received = 0;

  /** Whether the run ended, as opposed to the connection breaking. */
  async function drain(events: Events): Promise<boolean> {
    for (;;) {
      const next = await events.read().catch(() => undefined);
      if (!next?.value || signal.aborted) return false;
      if (next.value.event === "end") return true;
      const record: LogRecord = JSON.parse(next.value.data);
      log.add(record);
      received++;
      const exchange = log.unpack(record);
      onExchange({ ...exchange, id: `server-${exchange.startedAt}-${exchange.id}` });
    }
  }

  async function reconnect(): Promise<Events> {
    for (;;) {
      signal.throwIfAborted();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      try {
        return await connect(url, received, signal);
      } catch (error) {
        if (error instanceof Refusal) throw error;
      }
    }
  }

  async function follow(first: Events): Promise<void> {
    for (let events = first; ; events = await reconnect()) {
      onState("connected");
      if ((await drain(events)) || signal.aborted) return;
      onState("reconnecting");
    }
  }

  const stop = () => signal.aborted || onState("off");
  follow(await connect(url, 0, signal)).then(stop, stop);
}

function feedUrl(address: string): URL {
  const url = URL.canParse(address.trim()) ? new URL(address.trim()) : undefined;
  if (url?.protocol === "http:" && LOOPBACK_NAMES.includes(url.hostname) && url.pathname.startsWith(FEED_PATH)) {
    return url;
  }
  throw new Error(`Paste the whole address that coldbyte record printed: http://127.0.0.1:PORT${FEED_PATH}TOKEN.`);
}

async function connect(url: URL, from: number, signal: AbortSignal): Promise<Events> {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), CONNECT_MS);
  try {
    const response = await fetch(new URL(`?from=${from}`, url), {
      signal: AbortSignal.any([signal, patience.signal]),
      credentials: "omit",
      redirect: "error",
    });
    if (!response.ok || !response.body) {
      throw new Refusal("That address was refused. Each run of coldbyte record prints a new one: copy the latest.");
    }
    const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    const reader = events.getReader();
    if ((await reader.read()).value?.data === SESSION_FILE_HEADER.trim()) return reader;
    await reader.cancel();
    throw new Refusal("That is not a recorder of this version of Coldbyte. Update the extension and the command.");
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Error(`No recorder answers at ${url.host}. Check that coldbyte record is still running.`);
  } finally {
    clearTimeout(timer);
  }
}

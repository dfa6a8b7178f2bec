import { type Entry, mayBeCall } from "../../capture/entry.ts";
import { callsOverSocket, isAnswered } from "../../capture/har/websocket.ts";
import { hash } from "../../core/common/hash.ts";
import { sleep } from "../../store/time.ts";
import { fillResponse, onRequestFinished, readLog } from "../devtools-api.ts";
import type { Calls } from "./calls.ts";

/** DevTools has been seen never to answer; the call then counts without its response. */
const CONTENT_PATIENCE_MS = 30_000;

/** If a call from before this page loaded was still under way, its event says more, and has this long to come. */
const EVENT_PATIENCE_MS = 1000;

const REDIRECTS = [301, 302, 303, 307, 308];

interface NetworkListener {
  onCall(entry: Entry): void;
  onOther(entry: Entry): void;
  onError(error: unknown): void;
}

/** Passes on DevTools' entries for calls, from its events and from its log. No other request's response is asked for. */
export class Network {
  readonly #calls: Calls;
  readonly #listener: NetworkListener;
  /** Like requests can start in the same millisecond, so those of one key are numbered. */
  readonly #counts = new Map<string, { known: number; finished: number }>();

  constructor(calls: Calls, listener: NetworkListener) {
    this.#calls = calls;
    this.#listener = listener;
    onRequestFinished.addListener((entry) => this.#finish(entry).catch(listener.onError));
  }

  /** Passes on the calls that are under way, and those on a socket that is open. Gives the whole log. */
  async readLog(): Promise<Entry[]> {
    const log = await readLog();
    for (const [id, entry] of this.#addListed(log)) {
      if (entry._overSocket && isAnswered(entry)) this.#addFinished(id, entry);
    }
    return log;
  }

  /** Passes on the calls that ended before this page had loaded. */
  async readEarlyCalls(): Promise<void> {
    const early = this.#addListed(await readLog()).filter(([, entry]) => !entry._overSocket);
    await Promise.all(
      early.map(async ([id, entry]) => {
        await fillResponse(entry);
        await sleep(EVENT_PATIENCE_MS);
        if (entry.response.content?.text !== undefined) this.#addFinished(id, entry);
      }),
    );
  }

  async #finish(finished: Entry): Promise<void> {
    const entries = callsOf(finished);
    if (entries.length === 0) this.#listener.onOther(finished);
    for (const entry of entries) {
      const key = keyOf(entry);
      const id = this.#add(key, this.#countsOf(key).finished++, entry);
      if (!entry._overSocket) await Promise.race([fillResponse(entry), sleep(CONTENT_PATIENCE_MS)]);
      this.#addFinished(id, entry);
    }
  }

  #addListed(log: Entry[]): [id: string, entry: Entry][] {
    const listed = new Map<string, number>();
    return log.flatMap(callsOf).map((entry) => {
      const key = keyOf(entry);
      const number = listed.get(key) ?? 0;
      listed.set(key, number + 1);
      return [this.#add(key, number, entry), entry];
    });
  }

  #add(key: string, number: number, entry: Entry): string {
    const counts = this.#countsOf(key);
    const id = `${key} ${number}`;
    this.#calls.addEntry(id, entry, { isNew: number >= counts.known });
    counts.known = Math.max(counts.known, number + 1);
    return id;
  }

  #addFinished(id: string, entry: Entry): void {
    this.#calls.addEntry(id, entry, { isNew: false, finishedAt: Date.now() });
    this.#listener.onCall(entry);
  }

  #countsOf(key: string) {
    const counts = this.#counts.get(key) ?? { known: 0, finished: 0 };
    this.#counts.set(key, counts);
    return counts;
  }
}

/** The same however often DevTools shows the call. */
const keyOf = ({ startedDateTime, request }: Entry) =>
  `${new Date(startedDateTime).getTime()} ${hash(String(request.postData?.text), hash(request.url))}`;

function callsOf(entry: Entry): Entry[] {
  // The request that follows a redirect has an entry of its own.
  if (!mayBeCall(entry) || REDIRECTS.includes(entry.response.status)) return [];
  return entry._webSocketMessages?.length ? callsOverSocket(entry) : [entry];
}

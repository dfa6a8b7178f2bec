import type { Entry } from "../../capture/entry.ts";
import type { Reading } from "../in-page/protocol.ts";
import type { Calls } from "./calls.ts";
import type { Network } from "./network.ts";

const LEAST_PAUSE_MS = 1000;

/** The log comes with every request body, so past this it is read only for a socket's sake. */
const MOST_LOGGED_BYTES = 4_000_000;

/**
 * Decides when to read DevTools' log, which alone shows the calls under way that the script in the page cannot see:
 * a worker's, those on a socket, and the request of a `fetch` that is out of its reach.
 */
export class LogWatcher {
  readonly #network: Network;
  readonly #calls: Calls;
  #hasWorker = false;
  /** True at first, since a socket may have been used before the script came. */
  #hasSocket = true;
  #loggedBytes = 0;
  /**
   * Once Chromium has listed a request, a change of address (pushState too) puts its response out of reach for good.
   * Event streams come with their entries and are safe, so a worker that makes other calls is left alone.
   */
  #mayHarm = false;
  #reading = false;
  #dueAt = 0;

  constructor(network: Network, calls: Calls) {
    this.#network = network;
    this.#calls = calls;
  }

  notePage({ usedWorker, usedSocket }: Reading): void {
    this.#hasWorker ||= usedWorker;
    this.#hasSocket ||= usedSocket;
  }

  noteFinished(entry: Entry, { isCall }: { isCall: boolean }): void {
    this.#loggedBytes += bytesOf(entry);
    const { status, content } = entry.response;
    this.#mayHarm ||= isCall && status === 200 && !entry._overSocket && content?.mimeType !== "text/event-stream";
  }

  noteNewDocument(): void {
    this.#hasWorker = false;
    this.#loggedBytes = 0;
  }

  /** Takes at most a twentieth of DevTools' time, unless a response is waiting for its request. */
  async readIfNeeded(): Promise<void> {
    if (this.#reading) return;
    const cheap = this.#loggedBytes < MOST_LOGGED_BYTES;
    const onListed = cheap ? this.#calls.wantsLog() : undefined;
    const start = Date.now();
    const polling = this.#hasSocket || (this.#hasWorker && cheap && !this.#mayHarm);
    if (!onListed && !(polling && start >= this.#dueAt)) return;

    this.#reading = true;
    this.#hasSocket = false;
    const log = await this.#network.readLog().finally(() => {
      this.#reading = false;
    });
    onListed?.();
    this.#hasSocket ||= log.some(({ _webSocketMessages: frames }) =>
      frames?.some(({ type, data }) => type === "send" && data?.includes("response.create")),
    );
    this.#loggedBytes = log.reduce((sum, entry) => sum + bytesOf(entry), 0);
    this.#dueAt = Date.now() + Math.max(LEAST_PAUSE_MS, 20 * (Date.now() - start));
  }
}

const bytesOf = ({ request }: Entry) => Math.max(0, request.bodySize ?? 0);

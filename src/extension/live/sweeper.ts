import browser from "webextension-polyfill";
import { type Entry, mayBeCall } from "../../capture/entry.ts";
import { isAnswered } from "../../capture/har/websocket.ts";
import { sleep } from "../../store/pace.ts";
import type { Network } from "./network.ts";
import { fillResponse, readLog, type Sighting, sightingsOf } from "./network-log.ts";

const LEAST_PAUSE_MS = 1000;

/** DevTools' log comes with every request body, so past this it is read only for an open socket's sake. */
const MOST_LOGGED_BYTES = 4_000_000;

/**
 * Finds in DevTools' own log the calls that fire no event: those that ended before this page had loaded, those on a
 * WebSocket that is still open, and those that a navigation cut off.
 */
export class Sweeper {
  readonly #network: Network;
  #last: Sighting[] = [];
  #navigated = false;
  #loggedBytes = 0;
  /**
   * Once Chromium has listed a request, a change of address (pushState too) puts its response out of reach for good.
   * Event streams come with their entries and are safe, so an app that makes other calls is left alone.
   */
  #mayHarm = false;
  #started = false;

  constructor(network: Network) {
    this.#network = network;
    browser.devtools.network.onRequestFinished.addListener((request) => {
      const entry = request as unknown as Entry;
      this.#loggedBytes += bytesOf(entry);
      this.#mayHarm ||= needsContent(entry);
    });
    browser.devtools.network.onNavigated.addListener(() => {
      this.#navigated = true;
    });
    void this.#adoptEarlyCalls();
  }

  /** Keeps sweeping, on at most a twentieth of DevTools' time. */
  async start(): Promise<void> {
    if (this.#started) return;
    this.#started = true;
    for (;;) {
      const start = performance.now();
      const cheap = this.#loggedBytes < MOST_LOGGED_BYTES || this.#navigated;
      if ((cheap && !this.#mayHarm) || this.#last.some(({ overSocket }) => overSocket)) await this.#sweep();
      await sleep(Math.max(LEAST_PAUSE_MS, 20 * (performance.now() - start)));
    }
  }

  async #sweep(): Promise<void> {
    const navigatedBefore = this.#navigated;
    this.#navigated = false;
    const entries = await readLog();
    const sightings = entries.flatMap(sightingsOf);
    const present = new Set(sightings.map(({ key }) => key));
    // Clearing the Network panel empties the log too, but those calls go on and fire their events.
    const cutOff = navigatedBefore || this.#navigated ? this.#last.filter(({ key }) => !present.has(key)) : [];
    const answered = sightings.filter(({ entry, overSocket }) => overSocket && isAnswered(entry));
    this.#last = sightings;
    this.#loggedBytes = entries.reduce((sum, entry) => sum + bytesOf(entry), 0);
    for (const sighting of [...cutOff, ...answered]) this.#network.adopt(sighting);
  }

  async #adoptEarlyCalls(): Promise<void> {
    const early = (await readLog()).flatMap(sightingsOf).filter(({ overSocket }) => !overSocket);
    await Promise.all(
      early.map(async (sighting) => {
        await fillResponse(sighting.entry);
        // If the call was still under way, its event says more, and now has time to come.
        await sleep(LEAST_PAUSE_MS);
        if (sighting.entry.response.content?.text !== undefined) this.#network.adopt(sighting);
      }),
    );
  }
}

const bytesOf = ({ request }: Entry) => Math.max(0, request.bodySize ?? 0);

const needsContent = (entry: Entry) =>
  entry.response.status === 200 && entry.response.content?.mimeType !== "text/event-stream" && mayBeCall(entry);

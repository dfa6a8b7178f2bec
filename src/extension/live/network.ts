import browser from "webextension-polyfill";
import type { Entry } from "../../capture/entry.ts";
import { sleep } from "../../store/pace.ts";
import type { LiveCapture } from "./capture.ts";
import { fillResponse, type Sighting, sightingsOf } from "./network-log.ts";

/** DevTools has been seen never to answer; the call then counts without its response. */
const CONTENT_PATIENCE_MS = 30_000;

/** A service worker's entry for a call that it relays is empty, and comes just before the page's, which should win. */
const TWIN_PATIENCE_MS = 1000;

/** Feeds the inspected tab's calls to the capture, each once. No other request's response is asked for. */
export class Network {
  readonly #capture: LiveCapture;
  readonly #finished = new Set<string>();
  readonly #adopted = new Set<string>();

  constructor(capture: LiveCapture) {
    this.#capture = capture;
    browser.devtools.network.onRequestFinished.addListener((entry) => this.#finish(entry as unknown as Entry));
  }

  /** Takes a call that was found without an event, unless it has been taken already. */
  adopt({ key, entry }: Sighting): void {
    if (this.#finished.has(key) || this.#adopted.has(key)) return;
    this.#adopted.add(key);
    if (!this.#capture.paused) this.#capture.addEntry(entry);
  }

  async #finish(entry: Entry): Promise<void> {
    const sightings = sightingsOf(entry);
    // Two events with one key are two calls: like requests can start in the same millisecond.
    const fresh = sightings.filter(({ key }) => !this.#adopted.delete(key));
    for (const { key } of sightings) this.#finished.add(key);
    if (this.#capture.paused) return;
    if (sightings.length === 0) this.#capture.countOther();
    for (const sighting of fresh) {
      if (!sighting.overSocket) await awaitResponse(entry);
      this.#capture.addEntry(sighting.entry);
    }
  }
}

async function awaitResponse(entry: Entry): Promise<void> {
  await Promise.race([fillResponse(entry), sleep(CONTENT_PATIENCE_MS)]);
  const { status, content } = entry.response;
  if (status > 0 && !content?.text && !entry._eventSourceMessages?.length) await sleep(TWIN_PATIENCE_MS);
}

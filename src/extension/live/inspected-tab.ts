import { coalesce } from "../../store/time.ts";
import type { Reading } from "../in-page/protocol.ts";
import { Calls } from "./calls.ts";
import type { LiveCapture } from "./capture.ts";
import { startOf } from "./evidence.ts";
import { LogWatcher } from "./log-watcher.ts";
import { Network } from "./network.ts";
import { PageWatcher } from "./page-watcher.ts";

/** For calls that wait for something which may never come, while the page is not being read. */
const SETTLE_EVERY_MS = 50;

/** Firefox's log would fetch every response in it, those of other requests too. */
const CAN_READ_LOG = import.meta.env.MODE !== "firefox";

/** Feeds the inspected tab's calls to the capture, each once: from DevTools at first, and later from the page too. */
export class InspectedTab {
  readonly #capture: LiveCapture;
  readonly #calls: Calls;
  readonly #log: LogWatcher;
  readonly #page: PageWatcher;
  readonly #settleSoon = coalesce(() => this.#settle(), SETTLE_EVERY_MS);
  #entered = false;

  constructor(capture: LiveCapture) {
    const onError = capture.fail;
    this.#capture = capture;
    this.#calls = new Calls(capture);
    const network = new Network(this.#calls, {
      onCall: (entry) => {
        this.#log.noteFinished(entry, { isCall: true });
        this.#page.wake();
        this.#settleSoon();
      },
      onOther: (entry) => {
        this.#log.noteFinished(entry, { isCall: false });
        capture.countOther(startOf(entry));
      },
      onError,
    });
    this.#log = new LogWatcher(network, this.#calls);
    this.#page = new PageWatcher({
      onReading: (reading) => this.#takeReading(reading),
      onReach: (reached) => capture.setPageReached(reached),
      onCaughtUp: () => this.#settle(),
      onDocumentGone: (document, last) => {
        this.#calls.leaveDocument(document, last, Date.now());
        if (last.isTop) this.#log.noteNewDocument();
      },
      onError,
    });
    if (CAN_READ_LOG) network.readEarlyCalls().catch(onError);
  }

  /** Puts the script into the page, and keeps it there. */
  enterPage(): void {
    if (!this.#entered) this.#page.start().catch(this.#capture.fail);
    this.#entered = true;
  }

  #takeReading(reading: Reading): void {
    if (reading.failure) this.#capture.fail(reading.failure);
    for (const event of reading.events) this.#calls.addPageEvent(event, Date.now());
    this.#log.notePage(reading);
    if (CAN_READ_LOG) this.#log.readIfNeeded().catch(this.#capture.fail);
  }

  #settle(): void {
    try {
      this.#calls.settle(Date.now(), this.#page.readAt);
    } catch (error) {
      this.#capture.fail(error);
    }
    if (this.#calls.busy) this.#settleSoon();
  }
}

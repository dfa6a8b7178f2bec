import { type Entry, mayBeCall } from "../../capture/entry.ts";
import { responseOf } from "../../capture/har/response.ts";
import { hasCallPath } from "../../core/read/formats/formats.ts";
import type { PageEvent } from "../in-page/protocol.ts";
import { type Logged, mayHaveAnswered, startedDuring, startOf } from "./evidence.ts";
import { PageCall } from "./page-call.ts";
import { mergedEntry, requestOf } from "./page-entry.ts";
import { findByRequest, pairByResponse } from "./pairing.ts";

/** How long one side of a call that has ended waits for the other. DevTools' event takes some milliseconds. */
const PATIENCE_MS = 1000;

/** A page that is busy, or slow to navigate, cannot be read. DevTools' entries wait for it this long. */
const PAGE_PATIENCE_MS = 5000;

/** A stored call is remembered so that its other side is not taken for a new one. */
const REMEMBER_MS = 10_000;

/** Firefox, or a service worker, may carry on with a call that the page has left. DevTools tells of it at its end. */
const LATE_ENTRY_MS = 600_000;

/** Limits on what a page can make the extension hold, far above real use. */
const MAX_CALLS = 10_000;
const MAX_CHARACTERS = 2 ** 28;

/** A call's place in its session, taken when the call is first heard of. */
export interface Slot {
  fill(entry: Entry): void;
  release(): void;
}

export interface CallSink {
  reserve(request: Entry["request"], startedAt: number): Slot;
  /** An answer was seen whose request could not be had. */
  noteLoss(at: number): void;
}

interface Call {
  page?: PageCall;
  logged?: Logged;
  slot?: Slot;
  /** DevTools' log has been read since the response came, so the call's entry is known. */
  listed?: boolean;
  storedAt?: number;
}

type WithPage = Call & { page: PageCall };
type WithEntry = Call & { logged: Logged };

/** Joins what the page saw of each call to what DevTools saw, and stores the call once, when no more will come. */
export class Calls {
  readonly #sink: CallSink;
  readonly #byPageId = new Map<string, WithPage>();
  readonly #byEntryId = new Map<string, WithEntry>();
  #characters = 0;

  constructor(sink: CallSink) {
    this.#sink = sink;
  }

  get busy(): boolean {
    return [...this.#byPageId.values(), ...this.#byEntryId.values()].some(({ storedAt }) => !storedAt);
  }

  addPageEvent(event: PageEvent, now: number): void {
    if (this.#byPageId.size > MAX_CALLS || this.#characters > MAX_CHARACTERS) {
      throw new Error("The page reports more calls than can be held.");
    }
    if (!this.#byPageId.has(event.call) && (event.type === "body" || event.type === "response")) {
      this.#byPageId.set(event.call, { page: new PageCall() });
    }
    const call = this.#byPageId.get(event.call);
    if (!call || call.storedAt) return;
    this.#characters += call.page.add(event, now);
    if (event.type !== "request") return;
    const request = requestOf(call.page);
    if (mayBeCall({ startedDateTime: "", request, response: { status: 0 } })) {
      call.slot ??= this.#sink.reserve(request, event.at);
    } else call.storedAt = now;
  }

  /** Takes an entry, or a later state of one that `isNew` was once true of. */
  addEntry(id: string, entry: Entry, { isNew, finishedAt }: { isNew: boolean; finishedAt?: number }): void {
    const call = this.#byEntryId.get(id);
    if (isNew) this.#byEntryId.set(id, { logged: { entry, finishedAt } });
    else if (call && call.logged.finishedAt === undefined) Object.assign(call.logged, { entry, finishedAt });
  }

  /** Ends the calls of a document that has gone. It was last read at `readAt`. */
  leaveDocument(document: string, { readAt, isTop }: { readAt: number; isTop: boolean }, now: number): void {
    for (const [id, { page }] of this.#byPageId) {
      if (id.startsWith(`${document} `) && !page.end) {
        Object.assign(page, { end: { how: "page-left", at: readAt }, heardAt: now });
      }
    }
    for (const { logged } of isTop ? this.#byEntryId.values() : []) {
      if (startOf(logged.entry) <= readAt) logged.abandonedAt ??= now;
    }
  }

  /** If a response is coming in whose request is unknown, gives a function to call once DevTools' log has been read. */
  wantsLog(): (() => void) | undefined {
    const waiting = this.#answersAlone().filter(({ page, listed }) => !page.end && !listed);
    if (waiting.length === 0) return;
    return () => {
      for (const call of waiting) call.listed = true;
    };
  }

  /** `pageReadAt` is a time up to which all of the page's events have been taken. */
  settle(now: number, pageReadAt: number): void {
    const heardPage = ({ finishedAt }: Logged) =>
      finishedAt === undefined || finishedAt <= pageReadAt || now - finishedAt > PAGE_PATIENCE_MS;
    const entries = () => [...this.#byEntryId.values()].filter((call) => !call.page && heardPage(call.logged));

    this.#pairByRequest(entries(), now);
    this.#dropRewrittenRequests(entries(), now);
    this.#pairByResponse(now);
    for (const call of entries()) {
      if (!call.storedAt) call.slot ??= this.#sink.reserve(call.logged.entry.request, startOf(call.logged.entry));
    }
    for (const call of new Set([...this.#byPageId.values(), ...this.#byEntryId.values()])) {
      if (!call.storedAt && (!call.logged || heardPage(call.logged)) && this.#isOver(call, now)) this.#store(call, now);
    }
    this.#forget(now);
  }

  #pairByRequest(entries: WithEntry[], now: number): void {
    const pages = new Set([...this.#byPageId.values()].filter(({ page, logged }) => page.request && !logged));
    for (const call of entries) {
      const match = findByRequest(call.logged.entry, [...pages], (page) => hasWaited(page, now));
      if (match && pages.delete(match)) this.#join(match, call);
    }
  }

  /** A wrapper has changed the request if DevTools saw only another. That one is then looked for by the response. */
  #dropRewrittenRequests(entries: WithEntry[], now: number): void {
    for (const call of this.#byPageId.values()) {
      const { page, logged, storedAt } = call;
      if (logged || storedAt || !page.request?.wrapped || !hasWaited(page, now) || page.end?.how === "page-left")
        continue;
      if (!entries.some((other) => startedDuring(page, other.logged.entry))) continue;
      call.slot?.release();
      call.slot = page.request = undefined;
    }
  }

  #pairByResponse(now: number): void {
    // DevTools knows of a response's entry once its log has been read, or the response has ended a while ago.
    const answers = this.#answersAlone().filter(
      ({ page, listed }) => listed || (page.end?.how !== "page-left" && hasWaited(page, now)),
    );
    const entries = [...this.#byEntryId.values()].filter(({ page }) => !page || page.request?.wrapped);
    for (const [answer, call] of pairByResponse(answers, entries)) {
      // Behind a wrapper, the script can see one response twice.
      if (call.page) Object.assign(answer, { logged: call.logged, storedAt: now });
      else this.#join(answer, call);
    }
  }

  #answersAlone(): WithPage[] {
    return [...this.#byPageId.values()].filter(
      ({ page, logged, storedAt }) => page.response && !page.request && !logged && !storedAt,
    );
  }

  #join(call: WithPage, other: WithEntry): void {
    const storedAt = call.storedAt ?? other.storedAt;
    const slot = storedAt ? undefined : (call.slot ?? other.slot);
    for (const spare of [call.slot, other.slot]) if (spare !== slot) spare?.release();
    const joined = Object.assign(call, { logged: other.logged, slot, storedAt });
    for (const [id, known] of this.#byEntryId) if (known === other) this.#byEntryId.set(id, joined);
    if (!storedAt) joined.slot ??= this.#sink.reserve(other.logged.entry.request, startOf(other.logged.entry));
  }

  #isOver({ page, logged }: Call, now: number): boolean {
    if (page?.request && !logged) return hasWaited(page, now);
    if (!logged) return this.#isGivenUp(page as PageCall, now);
    if (logged.finishedAt === undefined) {
      return page ? hasWaited(page, now) : now - (logged.abandonedAt ?? now) > PATIENCE_MS;
    }
    if (page?.end || hasWholeResponse(logged.entry)) return true;
    // The page may still be reading. A service worker's empty entry also waits here, for the page's to win.
    const readers = page ? [page] : this.#possibleReaders(logged);
    const lastHeard = Math.max(logged.finishedAt, ...readers.map(({ heardAt }) => heardAt));
    return now - lastHeard > (readers.length > 0 ? 2 : 1) * PATIENCE_MS;
  }

  #possibleReaders(logged: Logged): PageCall[] {
    return [...this.#byPageId.values()]
      .filter((call) => !call.logged && !call.storedAt && (call.page.request?.wrapped ?? true))
      .flatMap(({ page }) => (mayHaveAnswered(logged, page) ? page : []));
  }

  /** An answer alone outwaits the entries that could be its own. If there is none yet, one may still come. */
  #isGivenUp(page: PageCall, now: number): boolean {
    if (now - page.heardAt > LATE_ENTRY_MS) return true;
    return hasWaited(page, now - 2 * PATIENCE_MS) && (page.end?.how === "page-left" || this.#fitsAnEntry(page));
  }

  #fitsAnEntry(page: PageCall): boolean {
    return [...this.#byEntryId.values()].some(({ logged }) => mayHaveAnswered(logged, page));
  }

  #store(call: Call, now: number): void {
    const { page, logged, slot } = call;
    call.storedAt = now;
    if (slot) slot.fill(mergedEntry(page, logged?.entry));
    else if (page?.response && isCallAddress(page.response.url) && !this.#fitsAnEntry(page)) {
      this.#sink.noteLoss(page.response.at);
    }
  }

  #forget(now: number): void {
    for (const calls of [this.#byPageId, this.#byEntryId]) {
      for (const [id, { page, logged, slot, storedAt = now }] of calls) {
        const awaitsEntry = !logged && slot && page?.end?.how !== "complete";
        if (now - storedAt > (awaitsEntry ? LATE_ENTRY_MS : REMEMBER_MS)) calls.delete(id);
      }
    }
    this.#characters = 0;
    for (const { page, storedAt } of this.#byPageId.values()) {
      if (!storedAt) this.#characters += page.body.length + page.text.length;
    }
  }
}

const hasWaited = ({ end, heardAt }: PageCall, now: number): boolean =>
  end !== undefined && now - heardAt > PATIENCE_MS;

const isCallAddress = (url: string): boolean => url !== "" && hasCallPath(new URL(url).pathname);

function hasWholeResponse(entry: Entry): boolean {
  if (entry._overSocket) return true;
  return Boolean(entry.response.content?.text) && responseOf(entry).gap === undefined;
}

import { openCalls, waitingCalls } from "./call.ts";
import { READ_SYMBOL } from "./constants.ts";
import { watchFetch } from "./fetch.ts";
import { handOver, takeOver } from "./handover.ts";
import { guarded, intercept, takeFailure } from "./intercept.ts";
import { outbox } from "./outbox.ts";
import type { PageEvent, Reader, Reading, Receipt } from "./protocol.ts";
import { watchResponseReading } from "./responses.ts";
import { watchXhr } from "./xhr.ts";

// The script that the extension evaluates in the inspected page. It only listens: the extension calls `read` for the news.

type Realm = Window & typeof globalThis;

const READ = Symbol.for(READ_SYMBOL);
let reader: Reader | undefined;

function read(current: Reader, receipt?: Receipt): Reading {
  if (current.id !== reader?.id) {
    reader = current;
    outbox.acknowledge();
    openCalls.clear();
    waitingCalls.clear();
    for (const event of guarded(() => takeOver(current)) ?? []) outbox.add(event);
  }
  guarded(() => watchFrames(window));
  for (const call of waitingCalls) call.sendRequestIfDue();
  const { document, usedWorker, usedSocket } = outbox;
  outbox.usedWorker = outbox.usedSocket = false;
  outbox.acknowledge(receipt?.document === document ? receipt.count : 0);
  const { events, ...progress } = outbox.next();
  const signs = { isTop: window === top, usedWorker, usedSocket, failure: takeFailure() };
  return { document, events: withTrueTimes(events), ...progress, ...signs };
}

/** A page under test may have replaced `Date`. It cannot replace the time of a new file. */
function withTrueTimes(events: PageEvent[]): PageEvent[] {
  if (events.length === 0) return events;
  const [before, now, after] = [Date.now(), new File([], "").lastModified, Date.now()];
  const isTrue = before - 1 <= now && now <= after + 1;
  return isTrue ? events : events.map((event) => ({ ...event, at: event.at + now - before }));
}

/** Frames of this origin are watched from here. DevTools can name a frame only by its address, and Firefox not at all. */
function watchFrames(parent: Window): void {
  for (let i = 0; i < parent.length; i++) {
    const frame = parent[i] as Realm;
    if (isSameOrigin(frame)) adopt(frame);
    watchFrames(frame);
  }
}

const isSameOrigin = (other: Window): boolean => Object.getPrototypeOf(other) !== null;

function adopt(frame: Realm): void {
  if (!(READ in frame)) watch(frame, () => null);
}

function watch(realm: Realm, onRead: typeof read | (() => null)): void {
  Object.defineProperty(realm, READ, { value: Object.assign(onRead, { adopt }) });
  watchFetch(realm);
  watchResponseReading(realm);
  watchXhr(realm);
  noteWorkersAndSockets(realm);
  realm.addEventListener("pagehide", () => guarded(() => leave(realm)));
}

function noteWorkersAndSockets(realm: Realm): void {
  realm.Worker = new Proxy(realm.Worker, {
    construct(...args) {
      outbox.usedWorker = true;
      return Reflect.construct(...args);
    },
  });
  for (const { prototype } of [realm.Worker, realm.MessagePort]) {
    intercept(prototype, "postMessage", (proceed, _, [message]) => {
      // Schedulers post empty messages to themselves.
      outbox.usedWorker ||= Boolean(message) || prototype === realm.Worker.prototype;
      return proceed();
    });
  }
  intercept(realm.WebSocket.prototype, "send", (proceed, _, [data]) => {
    outbox.usedSocket ||= typeof data === "string" && data.includes("response.create");
    return proceed();
  });
}

function leave(realm: Window): void {
  for (const [call, owner] of openCalls) if (owner === realm || realm === window) call.end("page-left");
  if (realm !== window || !reader || !outbox.listening) return;
  for (const call of waitingCalls) call.sendRequestIfDue();
  // The extension works out for itself that calls end with their document.
  if (outbox.events.some(({ type }) => type !== "end")) handOver(withTrueTimes(outbox.events), reader);
}

// A frame's calls are safer with its parent, which outlives it.
const parentRead = parent !== window && isSameOrigin(parent) ? Reflect.get(parent, READ) : undefined;
if (parentRead) parentRead.adopt(window);
else watch(window, read);

import type { Entry } from "../../capture/entry.ts";
import { responseOf } from "../../capture/har/response.ts";
import { timingOf } from "../../capture/har/timing.ts";
import type { Header } from "../../capture/har/types.ts";
import { eventsOf } from "../../core/read/formats/events.ts";
import { decodeReply } from "../../core/read/formats/formats.ts";
import type { PageCall } from "./page-call.ts";

// Whether what the page saw and an entry of DevTools' can be the same call.

/** The page and DevTools read one clock, in different processes and with different rounding. */
const CLOCK_SLACK_MS = 25;

/** A stream names itself in its first event. */
const OPENING = 4096;

/** An entry of DevTools'. */
export interface Logged {
  entry: Entry;
  /** When it had all that DevTools will say. */
  finishedAt?: number;
  /** When the document that made it went, after which no event will come. */
  abandonedAt?: number;
}

export const startOf = (entry: Entry): number => new Date(entry.startedDateTime).getTime();

const withoutFragment = (url: string) => url.replace(/#.*/, "");

const headerOf = (headers: Header[] | undefined, wanted: string): string[] =>
  (headers ?? []).flatMap(({ name, value }) => (name.toLowerCase() === wanted ? value : []));

/** Chromium drops a very large request body, and Firefox cuts one at 1 MiB. */
export const lacksBody = ({ request }: Entry): boolean =>
  !request.postData?.text || Number(headerOf(request.headers, "content-length")[0]) > Number(request.bodySize);

/** Whether the entry began between the page's request and its answer. */
export function startedDuring({ request, response, end }: PageCall, entry: Entry): boolean {
  const start = startOf(entry);
  const latest = (response ?? end)?.at ?? Infinity;
  return request !== undefined && start >= request.at - CLOCK_SLACK_MS && start <= latest + CLOCK_SLACK_MS;
}

export function sameRequest(page: PageCall, entry: Entry): boolean {
  if (!startedDuring(page, entry)) return false;
  const url = withoutFragment(entry.request.url);
  // After a redirect, only the response has the entry's address.
  if (url !== withoutFragment(page.request?.url ?? "") && url !== page.response?.url) return false;
  return entry.request.postData?.text === page.body || lacksBody(entry);
}

/** For a response whose request the page did not see. Several entries may fit it; its own always does. */
export function mayHaveAnswered({ entry, finishedAt = Infinity }: Logged, page: PageCall): boolean {
  const { response } = page;
  if (withoutFragment(entry.request.url) !== response?.url) return false;
  // Nothing can be read from a request that has failed or been cancelled.
  if (entry.response._error && finishedAt < response.at - CLOCK_SLACK_MS) return false;
  const answeredAt = startOf(entry) + (timingOf({ ...entry, _eventSourceMessages: null }, 0).headersMs ?? 0);
  return answeredAt <= response.at + CLOCK_SLACK_MS && entry.response.status > 0 && !contradicts(page, entry);
}

/** True only on proof that the two responses differ. */
export function contradicts({ response, text }: PageCall, entry: Entry): boolean {
  if (!response || entry.response.status <= 0) return false;
  if (response.status !== entry.response.status) return true;
  for (const [name, value] of response.headers) {
    const logged = headerOf(entry.response.headers, name);
    if (logged.length === 1 && logged[0]?.trim() !== value) return true;
  }
  const [id, loggedId] = [text, responseOf(entry).response].map(idOf);
  return id !== undefined && loggedId !== undefined && id !== loggedId;
}

const idOf = (text: string): string | undefined =>
  decodeReply(eventsOf({ response: text.startsWith("{") ? text : text.slice(0, OPENING) }), {}).id;

import { parseStack } from "error-stack-parser-es/lite";
import type { Entry } from "../../capture/entry.ts";
import { responseOf } from "../../capture/har/response.ts";
import { timingOf } from "../../capture/har/timing.ts";
import type { Stack } from "../../capture/har/types.ts";
import { eventsOf } from "../../core/read/formats/events.ts";
import { decodeReply } from "../../core/read/formats/formats.ts";
import { BINARY_TYPE, SCRIPT_NAME } from "../in-page/constants.ts";
import { contradicts, lacksBody, startOf } from "./evidence.ts";
import type { PageCall } from "./page-call.ts";

const headersOf = (pairs: [string, string][] = []) => pairs.map(([name, value]) => ({ name, value }));

/** The request as the page made it. */
export function requestOf({ request, body }: PageCall): Entry["request"] {
  return { method: "POST", url: request?.url ?? "", headers: headersOf(request?.headers), postData: { text: body } };
}

/** One entry from what the page saw of a call and what DevTools saw. Either may be missing. */
export function mergedEntry(page: PageCall | undefined, logged: Entry | undefined): Entry {
  const entry = logged ?? entryOf(page as PageCall);
  const stack = typeof entry._initiator === "object" ? entry._initiator?.stack : undefined;
  const merged: Entry = { ...entry, _initiator: { stack: withoutOwnFrames(stack ?? stackOf(page)) } };
  if (!page) return merged;

  if (page.request) merged.request = { ...entry.request, postData: { text: page.body } };
  const startedAt = startOf(entry);
  // DevTools' time stops at the headers if the stream was cut.
  if (page.end && (!logged || page.end.how !== "complete")) merged.time = page.end.at - startedAt;
  const read = firstTokenAt(page) - startedAt;
  // The page may read a token well after it has arrived, and Firefox may note the start as late as that.
  const arrived = timingOf(entry, startedAt).firstTokenMs ?? merged.time ?? read;
  merged._firstTokenMs = Math.max(1, Math.min(read, arrived)) || undefined;
  if (logged && devToolsHasMore(page, logged)) return merged;

  const response = entry.response.status > 0 ? entry.response : headOf(page);
  return {
    ...merged,
    response: { ...response, content: contentOf(page) },
    _eventSourceMessages: null,
    _gaps: !page.response && page.end?.how === "page-left" ? ["response-missing"] : undefined,
  };
}

function entryOf(page: PageCall): Entry {
  const startedAt = page.request?.at ?? 0;
  return {
    startedDateTime: new Date(startedAt),
    timings: { wait: page.response && page.response.at - startedAt },
    request: requestOf(page),
    response: headOf(page),
  };
}

const headOf = ({ response }: PageCall) => ({ status: response?.status ?? 0, headers: headersOf(response?.headers) });

const typeOf = ({ response }: PageCall) => response?.headers.find(([name]) => name === "content-type")?.[1] ?? "";

const contentOf = (page: PageCall) => ({ text: BINARY_TYPE.test(typeOf(page)) ? btoa(page.text) : page.text });

/** The page sees only what it reads, and DevTools' events may lack the first ones, which hold the counts. */
function devToolsHasMore(page: PageCall, logged: Entry): boolean {
  const { response } = responseOf(logged);
  // A response that a wrapper made may be in another format than the provider's.
  if (page.response?.url === "" && logged.response.content?.text) return true;
  if (page.end?.how === "complete" || contradicts(page, logged)) return false;
  // Without the request's body or any of the answer, nothing proves that the entry is this call's.
  if (!page.text) return !lacksBody(logged);
  const firstData = /^data: ?(.*)/m.exec(page.text)?.[1] ?? page.text;
  return response.length > page.text.length && response.includes(firstData);
}

function firstTokenAt(page: PageCall): number {
  if (!typeOf(page).includes("stream")) return Number.NaN;
  const answers = (length: number) => decodeReply(eventsOf({ response: page.text.slice(0, length) }), {}).answer;
  return page.arrivals.find(({ length }) => answers(length))?.at ?? Number.NaN;
}

function stackOf(page: PageCall | undefined): Stack {
  const frames = parseStack(page?.request?.stack ?? "", { allowEmpty: true });
  return {
    callFrames: frames.map(({ function: functionName = "", file = "", line = 1, col = 1 }) => ({
      functionName: functionName.replace(/^async[ *]/, ""),
      url: file,
      lineNumber: line - 1,
      columnNumber: col - 1,
    })),
  };
}

const withoutOwnFrames = ({ callFrames, parent }: Stack): Stack => ({
  callFrames: callFrames?.filter(({ url }) => !url.endsWith(SCRIPT_NAME)),
  parent: parent && withoutOwnFrames(parent),
});

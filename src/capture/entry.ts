import type { SharedText } from "../core/common/rope.ts";
import { Rope } from "../core/common/rope.ts";
import { fromBase64, fromUtf8 } from "../core/common/text.ts";
import { type Exchange, GAPS, type Gap, type Headers } from "../core/contract/exchange.ts";
import type { Body } from "../core/read/body/body.ts";
import { Splitter } from "../core/read/body/splitter.ts";
import { hasCallPath, isNotInference, looksLikeCall } from "../core/read/formats/formats.ts";
import { isCachedContentsPath } from "../core/read/formats/gemini-caches.ts";
import { credentialsOf, keepHeaders, keepUrl, maskCredentials } from "../core/secrets.ts";
import { ChunkTable } from "./chunks.ts";
import { framesOf } from "./har/initiator.ts";
import { responseOf } from "./har/response.ts";
import { timingOf } from "./har/timing.ts";
import { Twins } from "./har/twins.ts";
import type { Entry, Header } from "./har/types.ts";
import { callsOverSocket } from "./har/websocket.ts";
import { InputError } from "./input-error.ts";
import { MAX_BODY, MAX_REMEMBERED } from "./limits.ts";
import { Masker } from "./masker.ts";
import { PROMPT_KEY } from "./signs.ts";

export type { Entry };

/** Whether an entry is worth fetching the response of. */
export function mayBeCall(entry: Entry): boolean {
  const { method, url, postData } = entry.request;
  if (entry._webSocketMessages?.length) return true;
  if (isCachedContentsPath(pathOf(url))) return /^(POST|PATCH|DELETE)$/.test(method);
  if (method !== "POST" || isNotInference(pathOf(url))) return false;
  if (hasCallPath(pathOf(url))) return true;
  const text = String(postData?.text ?? "");
  return PROMPT_KEY.test(text) && looksLikeCall(requestOf(entry, new Splitter().split(text)));
}

/** Turns the HAR entries of one session into exchanges. Credentials end here. */
export class EntryReader {
  private splitter = new Splitter();
  private readonly chunks = new ChunkTable();
  private readonly masker = new Masker();
  private readonly twins = new Twins();

  /** Most entries give no exchange or one; a WebSocket gives one for each call made over it. */
  read(entry: Entry, index: number, source = entry._source): Exchange[] {
    const socket = entry._webSocketMessages?.length;
    return (socket ? callsOverSocket(entry) : [entry]).flatMap((call, i) => {
      const captured = this.readCall(call);
      const id = socket ? `${index}.${i}` : String(index);
      return captured ? [{ id, entry: index, source: source === "server" ? source : "browser", ...captured }] : [];
    });
  }

  private readCall(entry: Entry): Omit<Exchange, "id" | "entry" | "source"> | null {
    const { method, url, postData } = entry.request;
    const managesCache = isCachedContentsPath(pathOf(url)) && mayBeCall(entry);
    if (method !== "POST" && !managesCache) return null;

    const given = postData?.text ?? "";
    const sent = postData?.encoding === "base64" ? fromUtf8(fromBase64(String(given))) : given;
    const text = sent.length > MAX_BODY ? "" : sent instanceof Rope ? sent : this.chunks.ropeOf(sent);
    if (this.splitter.size > MAX_REMEMBERED) this.splitter = new Splitter();
    const request = requestOf(entry, this.splitter.split(text));
    if (!managesCache && !looksLikeCall(request)) return null;

    const { gap: responseGap, ...response } = responseOf(entry);

    const startedAt = new Date(entry.startedDateTime).getTime();
    if (Number.isNaN(startedAt)) throw new InputError("its startedDateTime is not an ISO 8601 date");
    if (this.twins.isSecond(entry, text, startedAt)) return null;
    const known = credentialsOf(request.headers, new URL(url));
    const requestGap = managesCache ? undefined : gapOf(entry, sent, request.body);
    return {
      startedAt,
      method,
      url: maskCredentials(keepUrl(new URL(url)), known),
      requestHeaders: keepHeaders(request.headers),
      // What is not JSON cannot be searched for credentials, so it is not kept.
      body: /^\s*\{/.test(text.slice(0, 100)) ? this.masked(text, request.body, known) : "",
      status: Math.max(0, Number(entry.response.status) || 0),
      responseHeaders: keepHeaders(headersOf(entry.response.headers)),
      ...response,
      response: response.binary ? response.response : maskCredentials(response.response, known),
      timing: timingOf(entry, startedAt),
      gaps: entry._gaps?.filter((gap) => GAPS.includes(gap)) ?? [requestGap ?? [], responseGap ?? []].flat(),
      initiator: framesOf(entry),
    };
  }

  private masked(text: SharedText, body: Body, known: string[]): SharedText {
    const masked = this.masker.mask(body, known);
    return masked === undefined ? text : this.chunks.ropeOf(masked);
  }
}

const pathOf = (url: string): string => url.replace(/^\w+:\/\/[^/]*|[?#].*/g, "");

const requestOf = ({ request }: Entry, body: Body) => ({
  path: pathOf(request.url),
  headers: headersOf(request.headers),
  body,
});

const headersOf = (headers: Header[] = []): Headers =>
  Object.fromEntries(headers.map(({ name, value }) => [name.toLowerCase(), String(value)]));

function gapOf({ request }: Entry, sent: SharedText, body: Body): Gap | undefined {
  if (sent.length > MAX_BODY) return "request-too-large";
  if (!sent.length)
    return request.postData?._file || (request.postData && Number(request.bodySize) > 0)
      ? "body-not-embedded"
      : "request-missing";
  return body.flaw === "cut" ? "request-cut" : undefined;
}

import { flatMap } from "../core/common/lists.ts";
import type { SharedText } from "../core/common/rope.ts";
import { Rope } from "../core/common/rope.ts";
import { fromBase64, fromUtf8 } from "../core/common/text.ts";
import { perAddress } from "../core/common/url.ts";
import { type Exchange, GAPS, type Gap, type Headers } from "../core/contract/exchange.ts";
import type { Body } from "../core/read/body/body.ts";
import { Splitter } from "../core/read/body/splitter.ts";
import { hasCallPath, isNotInference, looksLikeCall } from "../core/read/formats/formats.ts";
import { isCachedContentsPath } from "../core/read/formats/gemini-caches.ts";
import { fetchedResponseId } from "../core/read/formats/openai-responses.ts";
import { ChunkTable } from "./chunks.ts";
import { framesOf } from "./har/initiator.ts";
import { responseOf } from "./har/response.ts";
import { timingOf } from "./har/timing.ts";
import { Twins } from "./har/twins.ts";
import type { Entry, Header } from "./har/types.ts";
import { callsOverSocket } from "./har/websocket.ts";
import { InputError } from "./input-error.ts";
import { MAX_BODY, MAX_REMEMBERED } from "./limits.ts";
import { credentialsOf, keepCallUrl, keepHeaders } from "./secrets/headers.ts";
import { maskCredentials } from "./secrets/mask.ts";
import { Masker } from "./secrets/masker.ts";
import { PROMPT_KEY } from "./signs.ts";

export type { Entry };

/** Whether an entry is worth fetching the response of. */
export function mayBeCall(entry: Entry): boolean {
  const { method, url, postData } = entry.request;
  if (entry._webSocketMessages?.length) return true;
  if (isAboutCall(entry)) return true;
  if (method !== "POST" || isNotInference(pathOf(url))) return false;
  if (hasCallPath(pathOf(url))) return true;
  const text = String(postData?.text ?? "");
  return PROMPT_KEY.test(text) && looksLikeCall(requestOf(entry, new Splitter().split(text)));
}

/** It manages a Gemini cache, or fetches a background response. */
const isAboutCall = ({ request: { method, url } }: Entry): boolean =>
  method === "GET"
    ? fetchedResponseId(pathOf(url)) !== undefined
    : isCachedContentsPath(pathOf(url)) && /^(POST|PATCH|DELETE)$/.test(method);

/** Turns the HAR entries of one session into exchanges. Credentials end here. */
export class EntryReader {
  private splitter = new Splitter();
  private readonly chunks = new ChunkTable();
  private readonly masker = new Masker();
  private readonly twins = new Twins();

  /** Most entries give no exchange or one; a WebSocket gives one for each call made over it. */
  read(entry: Entry, index: number, source = entry._source): Exchange[] {
    const socket = entry._webSocketMessages?.length;
    const from = source === "server" ? source : "browser";
    return flatMap(
      socket ? callsOverSocket(entry) : [entry],
      (call, i) => this.readCall(call, socket ? `${index}.${i}` : String(index), index, from) ?? [],
    );
  }

  private readCall(entry: Entry, id: string, index: number, source: Exchange["source"]): Exchange | null {
    const { method, url, postData } = entry.request;
    const isAbout = isAboutCall(entry);
    if (method !== "POST" && !isAbout) return null;

    const given = postData?.text ?? "";
    const sent = postData?.encoding === "base64" ? fromUtf8(fromBase64(String(given))) : given;
    const text = sent.length > MAX_BODY ? "" : sent instanceof Rope ? sent : this.chunks.ropeOf(sent);
    if (this.splitter.size > MAX_REMEMBERED) this.splitter = new Splitter();
    const request = requestOf(entry, this.splitter.split(text));
    if (!isAbout && !looksLikeCall(request)) return null;

    const { gap: responseGap, response, binary } = responseOf(entry);

    const startedAt = new Date(entry.startedDateTime).getTime();
    if (Number.isNaN(startedAt)) throw new InputError("its startedDateTime is not an ISO 8601 date");
    if (this.twins.isSecond(entry, text, startedAt)) return null;
    const address = addressOf(url);
    const known = credentialsOf([...Object.entries(request.headers), ...address.query]);
    const requestGap = isAbout ? undefined : gapOf(entry, sent, request.body);
    return {
      id,
      entry: index,
      source,
      startedAt,
      method,
      url: known.some((secret) => address.kept.includes(secret)) ? maskCredentials(address.kept, known) : address.kept,
      requestHeaders: keepHeaders(request.headers, address.key),
      // What is not JSON cannot be searched for credentials, so it is not kept.
      body: /^\s*\{/.test(text.slice(0, 100)) ? this.masked(text, request.body, known) : "",
      status: Math.max(0, Number(entry.response.status) || 0),
      responseHeaders: keepHeaders(headersOf(entry.response.headers)),
      response: binary ? response : maskCredentials(response, known),
      binary,
      timing: timingOf(entry, startedAt),
      gaps:
        entry._gaps?.filter((gap) => GAPS.includes(gap)) ??
        [requestGap, responseGap].filter((gap) => gap !== undefined),
      initiator: framesOf(entry),
    };
  }

  private masked(text: SharedText, body: Body, known: string[]): SharedText {
    const masked = this.masker.mask(body, known);
    return masked === undefined ? text : this.chunks.ropeOf(masked);
  }
}

const pathOf = perAddress((url) => url.replace(/^\w+:\/\/[^/]*|[?#].*/g, ""));

const addressOf = perAddress((address) => {
  const url = new URL(address);
  return { kept: keepCallUrl(url), query: [...url.searchParams], key: url.searchParams.get("key") ?? undefined };
});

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

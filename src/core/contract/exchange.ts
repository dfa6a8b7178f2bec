import type { SharedText } from "../common/rope.ts";

/** One captured call with its response, credentials removed. The stored fact: all else is derived from it. */
export interface Exchange {
  /** Unique and stable within a session. */
  id: string;
  /** Its place in the source: the index in a HAR's `log.entries`, or the order of arrival. */
  entry: number;
  /** `server` when the recorder saw it. */
  source: "browser" | "server";
  /** Epoch milliseconds. */
  startedAt: number;
  method: string;
  url: string;
  requestHeaders: Headers;
  /** The request body as sent, with credentials masked at equal length. */
  body: SharedText;
  /** 0 when no response arrived. */
  status: number;
  responseHeaders: Headers;
  /** The response as text, or as base64 when `binary` is set. */
  response: string;
  binary?: true;
  timing: Timing;
  gaps: Gap[];
  initiator: Frame[];
}

/** Lower-case names. */
export type Headers = Record<string, string>;

/** Milliseconds from the start of the request; null where the capture does not say. */
export interface Timing {
  headersMs: number | null;
  firstTokenMs: number | null;
  totalMs: number | null;
}

/** What the capture lost. */
export const GAPS = [
  "request-cut",
  "request-missing",
  "request-too-large",
  "response-cut",
  "response-missing",
  "response-too-large",
  "response-sanitized",
  "body-not-embedded",
  "approximate",
  "unsent",
] as const;

export type Gap = (typeof GAPS)[number];

/** A call-stack frame. Lines and columns count from 0, as in DevTools. */
export interface Frame {
  functionName: string;
  url: string;
  line: number;
  column: number;
}

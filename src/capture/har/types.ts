import type { SharedText } from "../../core/common/rope.ts";
import type { Exchange, Gap } from "../../core/contract/exchange.ts";

export interface Header {
  name: string;
  value: string;
}

export interface Stack {
  callFrames?: { functionName: string; url: string; lineNumber: number; columnNumber: number }[];
  parent?: Stack;
}

/** What is read of a HAR entry. DevTools hands extensions the same shape. Fields with `_` are not standard. */
export interface Entry {
  startedDateTime: string | Date;
  time?: number;
  timings?: { blocked?: number; dns?: number; connect?: number; send?: number; wait?: number; receive?: number };
  request: {
    method: string;
    url: string;
    headers?: Header[];
    bodySize?: number;
    postData?: { mimeType?: string; text?: SharedText; encoding?: string; _file?: string };
  };
  response: {
    status: number;
    headers?: Header[];
    content?: { mimeType?: string; size?: number; text?: string | null; encoding?: string; _file?: string };
    _error?: string | null;
    _fetchedViaServiceWorker?: boolean;
  };
  /** Chromium. Times are epoch seconds; a sanitized export removes `data`. */
  _eventSourceMessages?: { time: number; eventName?: string; data?: string }[] | null;
  _webSocketMessages?: { type: string; time: number; data: string }[] | null;
  _initiator?: { stack?: Stack } | string | null;
  /** Set on the entries that stand for the calls over a WebSocket. */
  _overSocket?: true;
  /** Coldbyte's own, so that a saved session loses nothing. */
  _source?: Exchange["source"];
  _gaps?: Gap[];
  _firstTokenMs?: number | null;
}

import type { Caveat } from "./report.ts";

const FIREFOX_LIMIT =
  "Firefox cuts bodies at 1 MiB. Open the LLM tab before the call is sent or, for a worker's calls and for HAR files, set devtools.netmonitor.requestBodyLimit and devtools.netmonitor.responseBodyLimit to 0 in about:config.";

/** For each caveat: a short label, and what happened with what to do. */
export const CAVEATS: Record<Caveat, { label: string; text: string }> = {
  "request-cut": { label: "Incomplete", text: `Only the start of the request body was captured. ${FIREFOX_LIMIT}` },
  "request-missing": {
    label: "Incomplete",
    text: "The request body was not captured. Chromium drops bodies over about 20 MB; coldbyte record keeps them.",
  },
  "request-too-large": { label: "Too large", text: "The request body is over the limit of 64 MB and was not read." },
  "response-too-large": { label: "Too large", text: "The response is over the limit of 64 MB and was not read." },
  "response-cut": { label: "Incomplete", text: `Only the start of the response was captured. ${FIREFOX_LIMIT}` },
  "response-missing": {
    label: "Incomplete",
    text: "The browser kept no response body, as happens when a call is cancelled or the page navigates before the answer comes. For Playwright, docs/ci.md shows how to keep cancelled streams.",
  },
  "response-sanitized": {
    label: "Incomplete",
    text: 'A sanitized export dropped this stream. Allow "HAR with sensitive data" in DevTools\' settings and export that, or use Save session in the LLM tab.',
  },
  "body-not-embedded": {
    label: "Incomplete",
    text: 'The HAR does not hold this body. Keep Playwright\'s attachments beside the HAR, or record with content: "embed".',
  },
  approximate: {
    label: "Approximate",
    text: "This request was rebuilt from a trace, not from the bytes that were sent. Its pointers and byte offsets refer to the rebuilt body, and breakpoints, settings and tools that the trace leaves out cannot be judged.",
  },
  unsent: {
    label: "Not sent",
    text: "This request was written by coldbyte fix and has not been sent, so its use of the cache is simulated.",
  },
  partial: {
    label: "Partial view",
    text: "The app's server finishes this prompt, so only part of it is visible. Run coldbyte record in front of the provider to see all of it.",
  },
  "stream-unfinished": {
    label: "Unfinished",
    text: "The stream ended before its last event, so the output count may be low.",
  },
  "no-usage": {
    label: "No cache usage",
    text: "The response does not report cache usage. For Chat Completions streams, send stream_options: { include_usage: true }.",
  },
  inconsistent: {
    label: "Inconsistent usage",
    text: "The reported counts cannot all be true, so no loss is estimated.",
  },
  misshapen: {
    label: "Unread response",
    text: "The response resembles a provider's, with values of the wrong type, so its usage was not read.",
  },
  "server-tools": {
    label: "Server-side passes",
    text: "The usage sums several passes on the provider's side, so no loss is estimated.",
  },
  "analysis-failed": {
    label: "Not fully analysed",
    text: "Part of this request's analysis failed. Its counts are unaffected.",
  },
};

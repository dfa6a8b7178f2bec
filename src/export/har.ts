import type { Exchange, Headers } from "../core/contract/exchange.ts";

/** A session as HAR 1.2, an entry at a time, since a whole one can exceed the longest string. */
export function* harParts(exchanges: Iterable<Exchange>, notices: string[] = []): Iterable<string> {
  yield '{"log":{"version":"1.2","creator":{"name":"Coldbyte","version":"1"},"entries":[';
  let isFirst = true;
  for (const exchange of exchanges) {
    const _notices = isFirst && notices.length ? notices : undefined;
    yield `${isFirst ? "" : ","}\n${JSON.stringify({ ...entryOf(exchange), _notices })}`;
    isFirst = false;
  }
  yield "\n]}}\n";
}

function entryOf(exchange: Exchange) {
  const { headersMs, firstTokenMs, totalMs } = exchange.timing;
  return {
    startedDateTime: new Date(exchange.startedAt).toISOString(),
    time: totalMs ?? -1,
    request: {
      ...message(exchange.requestHeaders),
      method: exchange.method,
      url: exchange.url,
      queryString: [],
      postData: { mimeType: exchange.requestHeaders["content-type"] ?? "", text: exchange.body },
    },
    response: {
      ...message(exchange.responseHeaders),
      status: exchange.status,
      statusText: "",
      redirectURL: "",
      content: {
        size: -1,
        // Without a charset, a reader must suspect that the browser misread the text.
        mimeType: `${exchange.responseHeaders["content-type"]?.split(";")[0] ?? "text/plain"}${exchange.binary ? "" : "; charset=utf-8"}`,
        text: exchange.response,
        encoding: exchange.binary && "base64",
      },
    },
    cache: {},
    timings: { send: 0, wait: headersMs ?? -1, receive: totalMs === null ? -1 : totalMs - (headersMs ?? 0) },
    _source: exchange.source,
    _gaps: exchange.gaps,
    _firstTokenMs: firstTokenMs,
    _initiator: {
      type: "script",
      stack: {
        callFrames: exchange.initiator.map(({ functionName, url, line, column }) => ({
          functionName,
          url,
          lineNumber: line,
          columnNumber: column,
        })),
      },
    },
  };
}

const message = (headers: Headers) => ({
  httpVersion: "",
  cookies: [],
  headers: Object.entries(headers).map(([name, value]) => ({ name, value })),
  headersSize: -1,
  bodySize: -1,
});

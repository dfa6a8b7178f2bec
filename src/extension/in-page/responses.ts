import { WatchedCall } from "./call.ts";
import { guarded, intercept, observe } from "./intercept.ts";
import { outbox } from "./outbox.ts";
import { callOfStream, watchStream } from "./streams.ts";

const ANSWER_TYPE = /json|event-?stream/;

const callOfResponse = new WeakMap<Response, WatchedCall>();

export function watchResponse(response: Response, call: WatchedCall): void {
  callOfResponse.set(response, call);
  if (call.open) call.respond({ url: response.url, status: response.status, headers: [...response.headers] });
}

/** Sees what the page reads of a response, as it reads it. The page keeps the browser's own Response. */
export function watchResponseReading(window: Window & typeof globalThis): void {
  const { prototype } = window.Response;
  const { text, json } = prototype;
  const bodyOf = Object.getOwnPropertyDescriptor(prototype, "body")?.get as (this: Response) => Response["body"];

  function callOf(response: Response): WatchedCall | undefined {
    if (!outbox.listening || !(response instanceof window.Response)) return;
    // A response with no address is the page's own, perhaps around the body of one that is watched.
    if (!response.url && !callOfResponse.has(response)) return callOfStream(bodyOf.call(response));
    // This one came from a `fetch` that the script cannot reach. The extension finds its request in DevTools.
    if (!callOfResponse.has(response) && ANSWER_TYPE.test(response.headers.get("content-type") ?? "")) {
      watchResponse(response, new WatchedCall(window, { requestSeen: false }));
    }
    const call = callOfResponse.get(response);
    return call?.open ? call : undefined;
  }

  /** The browser refuses to read a used body, and that says nothing of the call. */
  const unreadCallOf = (response: Response) =>
    guarded(() => {
      const call = callOf(response);
      return call && !response.bodyUsed && !bodyOf.call(response)?.locked ? call : undefined;
    });

  const readWhole = <T extends string | ArrayBuffer | Uint8Array>(reading: Promise<T>, call: WatchedCall) =>
    observe(
      reading,
      (whole) => call.finish(typeof whole === "string" ? whole : new Uint8Array(whole)),
      () => call.end("cut"),
    );

  function parse(source: string): unknown {
    try {
      return window.JSON.parse(source);
    } catch {
      // Let the browser word the error.
      return json.call(new window.Response(source));
    }
  }

  for (const name of ["text", "arrayBuffer", "bytes"]) {
    intercept(prototype, name, (proceed, response) => {
      const call = unreadCallOf(response);
      return call ? readWhole(proceed(), call) : proceed();
    });
  }
  intercept(prototype, "json", (proceed, response) => {
    const call = unreadCallOf(response);
    return call ? readWhole(text.call(response), call).then(parse) : proceed();
  });
  intercept(prototype, "body", (proceed, response) => {
    const call = unreadCallOf(response);
    const stream = proceed();
    if (call && stream) guarded(() => watchStream(stream, call));
    return stream;
  });
  intercept(prototype, "clone", (proceed, response) => {
    const call = unreadCallOf(response) ?? callOfResponse.get(response);
    const copy = proceed();
    if (!call) return copy;
    call.copies++;
    callOfResponse.set(response, call).set(copy, call);
    return copy;
  });
}

import { markOrigin, mayBePrompt, WatchedCall } from "./call.ts";
import { guarded, intercept, observe } from "./intercept.ts";
import { outbox } from "./outbox.ts";
import { watchResponse } from "./responses.ts";

type FetchArguments = [input: RequestInfo | URL, init?: RequestInit];

/** Sees each request together with its response, so that the two cannot be mistaken. */
export function watchFetch(window: Window): void {
  const original = window.fetch;
  const wrapped = !/^function fetch\(\) \{\s*\[native code\]/.test(Function.prototype.toString.call(original));

  function send(proceed: () => Promise<Response>, args: FetchArguments): Promise<Response> {
    if (!outbox.listening) return proceed();
    const call = new WatchedCall(window, { requestSeen: true });
    // Sending uses up the body of a Request, so its copy comes first.
    const copy = guarded(() => copyOfRequest(args));
    let promise: Promise<Response> | undefined;
    try {
      promise = proceed();
    } finally {
      if (!promise?.then) call.drop();
    }
    if (!call.open) return promise;
    guarded(() => describe(call, args, copy));
    const observed = observe(
      promise,
      (response) => watchResponse(response, call),
      () => call.end("cut"),
    );
    // A wrapper may have put methods of its own on the promise.
    return Object.assign(observed, promise);
  }

  function describe(call: WatchedCall, [input, init]: FetchArguments, copy: Request | undefined): void {
    const request = isRequest(input) ? input : undefined;
    const url = request?.url ?? String(input);
    const method = init?.method ?? request?.method;
    const body = String(method).toUpperCase() === "POST" ? (copy?.text() ?? textOf(init?.body)) : "";
    const signal = init?.signal ?? request?.signal;
    const wanted = (typeof body !== "string" || mayBePrompt(body)) && !signal?.aborted;
    const target = wanted && targetOf(url, init?.headers ?? request?.headers, window);
    if (!target) {
      call.drop();
      return;
    }
    const head = { ...target, origin: markOrigin(), wrapped };
    signal?.addEventListener("abort", () => call.end("cut"));
    if (typeof body === "string") call.request(head, body);
    else {
      body.then(
        (text) => (mayBePrompt(text) ? call.request(head, text) : call.drop()),
        // The browser cannot read it either, and tells the page so.
        () => call.drop(),
      );
    }
  }

  intercept(window, "fetch", (proceed, _, args) => send(proceed, args as FetchArguments));
  // A client made before this script came has kept the original. The official SDKs use it as `fetch.call(undefined, …)`.
  intercept(original, "call", (proceed, self, [, ...args]) =>
    self === original ? send(proceed, args as FetchArguments) : proceed(),
  );
  intercept(original, "apply", (proceed, self, [, args = []]) =>
    self === original ? send(proceed, Array.from(args) as FetchArguments) : proceed(),
  );
}

/** Undefined if the address or a header is invalid. The browser then sends nothing, and tells the page. */
function targetOf(url: string, headers: HeadersInit | undefined, { document }: Window) {
  try {
    return { url: new URL(url, document.baseURI).href, headers: [...new Headers(headers)] };
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
}

/** Unlike `instanceof`, this holds across frames. */
const kindOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

const isRequest = (input: unknown): input is Request => kindOf(input) === "Request";

function copyOfRequest([input, init]: FetchArguments): Request | undefined {
  if (!isRequest(input) || init?.body || input.bodyUsed || input.body?.locked) return;
  return /json|text\/plain/.test(input.headers.get("content-type") ?? "") ? input.clone() : undefined;
}

/** Forms, files and streams are not read. */
function textOf(body: BodyInit | null | undefined): string | Promise<string> {
  if (typeof body === "string") return body;
  const bytes = ArrayBuffer.isView(body) ? new Uint8Array(body.buffer, body.byteOffset, body.byteLength) : undefined;
  const mayBeJson = bytes
    ? bytes[0] === "{".charCodeAt(0)
    : kindOf(body) === "Blob" && /json/.test((body as Blob).type);
  return mayBeJson ? new Response(body).text() : "";
}

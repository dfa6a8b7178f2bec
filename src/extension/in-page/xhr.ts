import { markOrigin, mayBePrompt, WatchedCall } from "./call.ts";
import { guarded, intercept } from "./intercept.ts";
import { outbox } from "./outbox.ts";

interface Opened {
  url: string;
  headers: [string, string][];
  /** Set once it is sent. Takes what has arrived, and ends the call. */
  stop?: () => void;
}

export function watchXhr(window: Window & typeof globalThis): void {
  const { prototype } = window.XMLHttpRequest;
  const wrapped = !Function.prototype.toString.call(prototype.send).includes("[native code]");
  const opened = new WeakMap<XMLHttpRequest, Opened>();

  // Both of these wipe the response, and the page may call them before this script has had its event.
  for (const name of ["open", "abort"]) {
    intercept(prototype, name, (proceed, xhr, [method, url]) => {
      guarded(() => opened.get(xhr)?.stop?.());
      opened.delete(xhr);
      proceed();
      if (outbox.listening && String(method).toUpperCase() === "POST") {
        guarded(() => opened.set(xhr, { url: new URL(url, window.document.baseURI).href, headers: [] }));
      }
    });
  }
  intercept(prototype, "setRequestHeader", (proceed, xhr, [name, value]) => {
    proceed();
    opened.get(xhr)?.headers.push([String(name), String(value)]);
  });
  intercept(prototype, "send", (proceed, xhr, [body]) => {
    const request = opened.get(xhr);
    if (request && !request.stop && typeof body === "string" && mayBePrompt(body)) {
      guarded(() => {
        const call = new WatchedCall(window, { requestSeen: true });
        call.request({ ...request, origin: markOrigin(), wrapped }, body);
        request.stop = followResponse(xhr, call);
      });
    }
    return proceed();
  });
}

function followResponse(xhr: XMLHttpRequest, call: WatchedCall): () => void {
  let seen: number | undefined;

  function look(): void {
    if (xhr.status > 0) {
      if (seen === undefined) call.respond({ url: xhr.responseURL, status: xhr.status, headers: headersOf(xhr) });
      const text = textOf(xhr);
      if (text) call.addText(text.slice(seen));
      seen = text.length;
    }
    if (xhr.readyState === xhr.DONE) end(xhr.status > 0 && seen ? "complete" : "cut");
  }

  function end(how: "complete" | "cut"): void {
    call.end(how);
    xhr.removeEventListener("readystatechange", onChange);
  }

  const onChange = () => guarded(look);
  xhr.addEventListener("readystatechange", onChange);
  return () => {
    if (call.open) look();
    end("cut");
  };
}

function textOf(xhr: XMLHttpRequest): string {
  if (xhr.responseType === "" || xhr.responseType === "text") return xhr.responseText;
  if (!xhr.response) return "";
  if (xhr.responseType === "json") return JSON.stringify(xhr.response);
  return xhr.responseType === "arraybuffer" ? new TextDecoder().decode(xhr.response) : "";
}

const headersOf = (xhr: XMLHttpRequest): [string, string][] =>
  Array.from(xhr.getAllResponseHeaders().matchAll(/^(.+?): (.*)$/gm), ([, name = "", value = ""]) => [name, value]);

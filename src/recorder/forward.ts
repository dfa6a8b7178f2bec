import type { IncomingMessage, ServerResponse } from "node:http";
import { finished } from "node:stream";
import { CallCopy, type Destination } from "./call.ts";
import { holdEnding } from "./ending.ts";
import { refuse } from "./guard.ts";
import { endToEnd } from "./headers.ts";
import type { Target } from "./routes.ts";
import { failureOf, type Upstreams } from "./upstreams.ts";

export interface Passage {
  target: Target;
  upstreams: Upstreams;
  destination: Destination;
}

/** Passes one request to its target and the response back, and sends a copy of both to `destination`. */
export function forward(request: IncomingMessage, response: ServerResponse, passage: Passage): void {
  const { target, upstreams, destination } = passage;
  const { method = "", rawHeaders: requestHeaders } = request;
  const copy = new CallCopy({ method, url: target.origin + target.path, requestHeaders }, destination);
  request.pause().on("data", (chunk) => copy.request.add(chunk));

  function fail(error: Error): void {
    finished(request, () => copy.store().then(() => refuse(response, 502, failureOf(target, error))));
  }

  function relay(answer: IncomingMessage): void {
    const status = answer.statusCode ?? 0;
    response.sendDate = false;
    try {
      response.writeHead(status, answer.statusMessage, endToEnd(answer.rawHeaders, "transfer-encoding"));
    } catch (error) {
      answer.destroy();
      fail(error as Error);
      return;
    }
    // With no body to come, the headers are the ending.
    if (status !== 204 && answer.headers["content-length"] !== "0") response.flushHeaders();

    copy.startResponse(status, answer.rawHeaders, /^text\/event-stream/.test(answer.headers["content-type"] ?? ""));
    const held = holdEnding(answer.headers, copy);
    // A broken stream must look broken to the client too, after all that did arrive.
    answer.on("error", () => held.end());
    held.on("end", () => (answer.readableEnded ? response.end() : response.socket?.destroySoon()));
    answer.pipe(held).pipe(response, { end: false });
  }

  const outgoing = upstreams.open(request, target);
  outgoing.on("response", relay);
  outgoing.on("error", (error) => copy.isAnswered || response.destroyed || fail(error));
  outgoing.on("close", () => request.unpipe().resume());
  response.on("close", () => {
    if (!response.writableFinished || !request.complete) outgoing.destroy();
    if (request.complete) copy.store();
  });
  // A body written any sooner makes http-proxy-agent send the request's headers twice.
  outgoing.once("socket", () => request.pipe(outgoing));
}

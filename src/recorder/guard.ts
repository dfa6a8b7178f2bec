import { type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import { FEED_PATH, LOOPBACK_NAMES } from "./address.ts";

const EXTENSION = /^(chrome|moz)-extension:\/\/[\w-]+$/;

export const isForFeed = ({ url = "" }: IncomingMessage): boolean => url.startsWith(FEED_PATH);

/** Why a request is turned away, if it is. */
export function objectionTo(request: IncomingMessage): [status: number, reason: string] | undefined {
  const { host = "", origin, "sec-fetch-site": site } = request.headers;
  if (!request.url?.startsWith("/")) {
    return [400, "This is not a general proxy. Set it as the SDK's base URL, not as HTTP_PROXY."];
  }
  // A web page can point a name of its own at 127.0.0.1.
  if (!LOOPBACK_NAMES.includes(host.toLowerCase().replace(/:\d+$/, ""))) {
    return [403, "The Host header must be 127.0.0.1 or localhost."];
  }
  const fromExtension = isForFeed(request) && (origin === undefined ? site === "none" : EXTENSION.test(origin));
  if ((origin !== undefined || site !== undefined) && !fromExtension) {
    return [403, "Requests from web pages are refused. The LLM tab of DevTools sees those without a recorder."];
  }
  return undefined;
}

/** In the shape that the providers' SDKs show to their users. */
export function refuse(response: ServerResponse, status: number, reason: string): void {
  const error = { type: "recorder_error", message: `coldbyte record: ${reason}` };
  response
    .writeHead(status, STATUS_CODES[status], { "content-type": "application/json" })
    .end(JSON.stringify({ error }));
}

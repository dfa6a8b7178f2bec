import type { Exchange } from "../contract/exchange.ts";
import { Splitter } from "./body/splitter.ts";
import type { Call } from "./call.ts";
import { readCall } from "./call.ts";
import { eventsOf } from "./formats/events.ts";
import { decodeReply } from "./formats/formats.ts";
import { fetchedResponseId } from "./formats/openai-responses.ts";

/** Reads a session's exchanges. A background response is two of them, which may come in either order. */
export class CallReader {
  private readonly splitter = new Splitter();
  /** By response id. */
  private readonly queued = new Map<string, Exchange>();
  private readonly fetched = new Map<string, Exchange>();

  /** A call with the id of an earlier one replaces it. */
  read(exchange: Exchange): Call[] {
    const id = exchange.method === "GET" ? fetchedResponseId(new URL(exchange.url).pathname) : undefined;
    if (id) {
      // An app may fetch a finished response again.
      if (this.fetched.has(id) || !decodeReply(eventsOf(exchange), exchange.responseHeaders).usage) return [];
      this.fetched.set(id, exchange);
      return this.joined(id);
    }
    const call = this.callOf(exchange);
    if (!call.reply.queued || !call.reply.id) return [call];
    this.queued.set(call.reply.id, exchange);
    return [this.joined(call.reply.id)[0] ?? call];
  }

  private joined(id: string): Call[] {
    const [request, answer] = [this.queued.get(id), this.fetched.get(id)];
    return request && answer ? [this.callOf({ ...request, response: answer.response })] : [];
  }

  private callOf(exchange: Exchange): Call {
    return readCall(exchange, this.splitter.split(exchange.body));
  }
}

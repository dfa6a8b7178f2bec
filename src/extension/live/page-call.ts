import { MAX_BODY } from "../../capture/limits.ts";
import type { PageEvent, RequestEvent, ResponseEvent } from "../in-page/protocol.ts";

/** The first token is looked for in this many pieces of a response. */
const TIMED_PIECES = 40;

/** What the script in the page has said of one call. Times are epoch milliseconds. */
export class PageCall {
  /** Absent when the page used a `fetch` that the script cannot reach. */
  request?: RequestEvent & { at: number };
  body = "";
  response?: ResponseEvent & { at: number };
  text = "";
  /** How long the text was at each of its first pieces. */
  readonly arrivals: { length: number; at: number }[] = [];
  end?: Pick<Extract<PageEvent, { type: "end" }>, "how" | "at">;
  /** When the extension last heard of the call. */
  heardAt = 0;
  #serial = 0;

  /** Takes an event, and gives the number of characters that it added. */
  add(event: PageEvent, now: number): number {
    if (event.serial <= this.#serial) return 0;
    this.#serial = event.serial;
    this.heardAt = now;
    if (event.type === "request") this.request = event;
    else if (event.type === "response") this.response = event;
    else if (event.type === "end") this.end = event;
    else if (event.type === "body") {
      if (this.body.length > MAX_BODY) return 0;
      this.body += event.text;
    } else {
      if (this.text.length > MAX_BODY) return 0;
      this.text += event.text;
      if (this.arrivals.length < TIMED_PIECES) this.arrivals.push({ length: this.text.length, at: event.at });
    }
    return "text" in event ? event.text.length : 0;
  }
}

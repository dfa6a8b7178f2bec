import { EventStreamCodec } from "@smithy/eventstream-codec";
import { createParser } from "eventsource-parser";
import { tryParse } from "../../common/json/scan.ts";
import { fromBase64, fromUtf8, toUtf8 } from "../../common/text.ts";
import type { Exchange } from "../../contract/exchange.ts";

/** One event of a stream, or a whole JSON response. */
export interface Event {
  name: string;
  /** Undefined where it is not JSON, as with `[DONE]`. */
  data: unknown;
}

/** The events that hold an object, as a format's wire type. Every field of such a type is optional. */
export const objectsOf = <T>(events: Event[]): T[] =>
  events.map(({ data }) => data).filter((data) => typeof data === "object" && data) as T[];

/** Protobuf's JSON, and logs made from it, write counts as strings. Inside a string these quotes would be escaped. */
const QUOTED_COUNT = /((?:[tT]okens|TokenCount|_count|_n)": ?)"(\d{1,15})"/g;

/** Goes by the text alone, since proxies drop and mislabel content types. */
export function eventsOf({ response, binary }: Pick<Exchange, "response" | "binary">): Event[] {
  if (binary) return awsEvents(response);
  const text = response.trimStart().replace(QUOTED_COUNT, "$1$2");
  if (/^[{[]/.test(text)) {
    const whole = tryParse(text);
    return (whole === undefined ? text.split("\n").map(tryParse) : Array.isArray(whole) ? whole : [whole]).map(
      (data) => ({ name: "", data }),
    );
  }
  // The AI SDK's older stream has a one-character name before each line of JSON.
  if (/^\w:["{[]/.test(text))
    return text.split("\n").map((line) => ({ name: line.charAt(0), data: tryParse(line.slice(2)) }));

  const events: Event[] = [];
  const parser = createParser({
    onEvent: ({ event = "", data }) =>
      events.push({ name: event, data: data === "[DONE]" ? undefined : tryParse(data) }),
  });
  parser.feed(text);
  // The parser would drop a last event that lacks its blank line.
  parser.feed("\n\n");
  return events;
}

function awsEvents(base64: string): Event[] {
  const codec = new EventStreamCodec(fromUtf8, toUtf8);
  const events: Event[] = [];
  try {
    const bytes = fromBase64(base64);
    const view = new DataView(bytes.buffer);
    for (let at = 0; at < bytes.length; at += view.getUint32(at)) {
      const { headers, body } = codec.decode(bytes.subarray(at, at + view.getUint32(at)));
      const name = String((headers[":event-type"] ?? headers[":exception-type"])?.value);
      const data = JSON.parse(fromUtf8(body));
      events.push({ name, data: name === "chunk" ? tryParse(fromUtf8(fromBase64(data.bytes))) : data });
    }
  } catch {
    // A cut or damaged frame ends the stream, which then reads as unfinished.
  }
  return events;
}

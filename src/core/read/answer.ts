import type { Exchange } from "../contract/exchange.ts";
import { eventsOf } from "./formats/events.ts";
import { decodeReply } from "./formats/formats.ts";

/** The answer, reassembled from its stream, and the provider's error if it sent one. */
export function answerOf(exchange: Exchange): string {
  const { answer, error } = decodeReply(eventsOf(exchange), exchange.responseHeaders);
  return [answer.trim(), error].filter(Boolean).join("\n\n");
}

import { fromBase64, fromUtf8 } from "../../core/common/text.ts";
import type { Exchange, Gap } from "../../core/contract/exchange.ts";
import { MAX_BODY } from "../limits.ts";
import type { Entry } from "./types.ts";

export interface CapturedResponse extends Pick<Exchange, "response" | "binary"> {
  gap?: Gap;
}

const FIREFOX_LIMIT = 2 ** 20;

export const eventText = (name: string | undefined, data: string): string =>
  `${name && name !== "message" ? `event: ${name}\n` : ""}data: ${data.replaceAll("\n", "\ndata: ")}\n\n`;

export function responseOf({ response, _eventSourceMessages: events }: Entry): CapturedResponse {
  const { text, encoding, mimeType = "", size = 0, _file } = response.content ?? {};
  // Chromium has no body for a stream that the page cancelled, but it has kept the events. A body comes first, because
  // the events can lack those that arrived with the headers.
  if (!text && events?.length && events.every(({ data }) => data !== undefined)) {
    return { response: events.map(({ eventName, data = "" }) => eventText(eventName, data)).join("") };
  }
  if (!text) {
    if (response.status <= 0 || response.status >= 300) return { response: "" };
    return {
      response: "",
      gap: _file ? "body-not-embedded" : events?.length ? "response-sanitized" : "response-missing",
    };
  }
  if (text.length > MAX_BODY) return { response: "", gap: "response-too-large" };
  // An AWS event stream opens with zero bytes. Firefox gives it as base64 without saying so.
  if (text.startsWith("AAA")) return { response: text, binary: true };

  const decoded = encoding === "base64" ? fromUtf8(fromBase64(text)) : text;
  // Firefox pads a body that it has cut with NULs.
  if (decoded.endsWith("\0")) return { response: decoded.slice(0, decoded.indexOf("\0")), gap: "response-cut" };
  // Firefox 140 cuts it with no sign but its length.
  if (text.length === FIREFOX_LIMIT && size > FIREFOX_LIMIT) return { response: decoded, gap: "response-cut" };
  return { response: /^text\/[^;]*$/.test(mimeType) ? undoWindows1252(decoded) : decoded };
}

const HIGH_CHARACTERS = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
const NOT_ASCII = /[^\0-\x7f]/;
const FOLLOWER = `[${HIGH_CHARACTERS}\xa0-\xbf]`;
const MISREAD = new RegExp(`[\xc2-\xdf]${FOLLOWER}|[\xe0-\xef]${FOLLOWER}{2}|[\xf0-\xf4]${FOLLOWER}{3}`, "g");

/** Chromium reads a text response that names no charset as windows-1252, although providers send UTF-8. */
function undoWindows1252(text: string): string {
  if (!NOT_ASCII.test(text) || NOT_ASCII.test(text.replace(MISREAD, ""))) return text;
  const byteOf = (character: string) =>
    HIGH_CHARACTERS.includes(character) ? 0x80 + HIGH_CHARACTERS.indexOf(character) : character.charCodeAt(0);
  return text.replace(MISREAD, (misread) => fromUtf8(Uint8Array.from(misread, byteOf)));
}

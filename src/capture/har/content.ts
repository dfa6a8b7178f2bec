import { fromUtf8 } from "../../core/common/text.ts";
import type { Entry } from "./types.ts";

/** Gives an entry its response: as text, or in base64 if it is an AWS event stream, which opens with a zero. */
export function setResponse({ response }: Entry, bytes: Uint8Array): void {
  const asBase64 = () => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  response.content = bytes[0] === 0 ? { text: asBase64(), encoding: "base64" } : { text: fromUtf8(bytes) };
}

import { fromUtf8 } from "../core/common/text.ts";
import { InputError } from "./input-error.ts";
import { membersOf } from "./members.ts";

export type Kind = "zip" | "gzip" | "utf-16le" | "utf-16be" | "har" | "session" | "otlp" | "log";

/** Enough to get past the small members that may stand before the one that tells. */
export const HEAD_LENGTH = 64 * 1024;

const SIGNATURES: [Kind, number[]][] = [
  ["zip", [0x50, 0x4b, 0x03, 0x04]],
  ["gzip", [0x1f, 0x8b]],
  ["utf-16le", [0xff, 0xfe]],
  ["utf-16be", [0xfe, 0xff]],
];

/** What a file holds, by its first bytes. Its name is never trusted. */
export function kindOf(head: Uint8Array): Kind {
  const signed = SIGNATURES.find(([, signature]) => signature.every((byte, i) => head[i] === byte));
  if (signed) return signed[0];
  const text = fromUtf8(head.subarray(0, HEAD_LENGTH)).trimStart();
  if (!text) throw new InputError("The file is empty.");

  // A log may be a list, or start with a banner or in mid-line.
  const start = text.search(/\{\s*["}]/);
  const opensWell = /^(\[\s*)?\{/.test(text) || /\n\{\s*"/.test(text) || /"(request|response)"\s*:/.test(text);
  if (!opensWell) {
    throw new InputError(
      "This is not a HAR file, nor a log or trace in JSON: it is not a JSON object or a list of them.",
    );
  }
  for (const [key, value] of membersOf(text.slice(start))) {
    if (key === "coldbyte") return "session";
    if (key === "log" && value.startsWith("{")) return "har";
    if (/^resource(Spans|Logs|Metrics)$/.test(key)) return "otlp";
    if (key === "request" || key === "response") break;
  }
  return "log";
}

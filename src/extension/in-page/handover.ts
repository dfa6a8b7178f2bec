import { chacha20 } from "@noble/ciphers/chacha.js";
import { bytesToHex, hexToBytes } from "@noble/ciphers/utils.js";
import type { PageEvent, Reader } from "./protocol.ts";

// Once a navigation has begun, DevTools cannot reach the old document, and sessionStorage is all that outlives it.
// The browser may write that to disk, so the events are encrypted with a key that dies with DevTools.

const PREFIX = "coldbyte:";
const NONCE_BYTES = 12;

/** As hex, this leaves the page more than half of its 5 MB. */
const MAX_BYTES = 1_000_000;

/** Leaves events that were not read in time to the next document of this origin. */
export function handOver(events: PageEvent[], reader: Reader): void {
  const encode = (some: PageEvent[]) => new TextEncoder().encode(JSON.stringify(some));
  let bytes = encode(events);
  // The requests have most likely been read already.
  if (bytes.length > MAX_BYTES) bytes = encode(events.filter(({ type }) => type !== "body" && type !== "request"));
  if (bytes.length > MAX_BYTES) return;
  const nonce = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
  const sealed = bytesToHex(chacha20(Uint8Array.from(reader.key), nonce, bytes));
  storage()?.setItem(`${PREFIX}${reader.id}:${bytesToHex(nonce)}`, JSON.stringify(sealed));
}

/** Also removes what was left for an earlier reader, which nobody can open any more. */
export function takeOver(reader: Reader): PageEvent[] {
  const items = Object.entries<string>(storage() ?? {}).filter(([name]) => name.startsWith(PREFIX));
  return items.flatMap(([name, sealed]) => {
    sessionStorage.removeItem(name);
    const [, readerId, nonce = ""] = name.split(":");
    if (readerId !== reader.id) return [];
    const bytes = chacha20(Uint8Array.from(reader.key), hexToBytes(nonce), hexToBytes(JSON.parse(sealed)));
    return JSON.parse(new TextDecoder().decode(bytes));
  });
}

/** A sandboxed frame, or a site whose cookies are blocked, has none. */
function storage(): Storage | undefined {
  try {
    return sessionStorage;
  } catch (error) {
    if ((error as Error).name !== "SecurityError") throw error;
  }
}

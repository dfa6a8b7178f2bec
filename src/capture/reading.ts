import type { Exchange } from "../core/contract/exchange.ts";
import type { Bytes } from "./bytes.ts";
import type { EntryReader } from "./entry.ts";
import type { UnpackBudget } from "./packed/budget.ts";

export type OnNotice = (text: string) => void;

export interface CaptureFile {
  /** With `/` between its parts. */
  path: string;
  /** It was found in a folder or an archive, so it may well be no capture. */
  inFolder: boolean;
  stream(): Bytes;
  /** Another file, by its path from this one, where that can be found without being given. */
  sibling?: (path: string) => CaptureFile | undefined;
}

export interface ReadOptions extends Pick<CaptureFile, "sibling"> {
  /**
   * Undoes an HTTP content encoding, on a platform that knows more of them than its DecompressionStream does.
   * Gives null for a body over the limit, and undefined for one that it cannot decode.
   */
  decode?: (encoding: string, bytes: Uint8Array) => Promise<Uint8Array | null | undefined>;
}

/** What a reader is given. All but `onNotice` and `sibling` are shared by the files of one session. */
export interface Reading extends ReadOptions {
  onNotice: OnNotice;
  entries: EntryReader;
  budget: UnpackBudget;
  /** In a folder: readers that wait for the other files, by name. OTLP keeps spans and their messages apart. */
  waiting?: Map<string, { finish(onNotice: OnNotice): Iterable<Exchange> }>;
}

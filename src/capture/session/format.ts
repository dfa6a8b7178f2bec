import { concat } from "../bytes.ts";

/** In version 1, each line after the header is a LogRecord. In version 2 it is a PackedLine. */
export const SESSION_FILE_VERSION = 2;
export const SESSION_FILE_HEADER = JSON.stringify({ coldbyte: "session", version: SESSION_FILE_VERSION });

export interface PackedLine {
  /** Counts from 0. */
  call: number;
  /**
   * Raw deflate in base64, of the response, a line break, and the LogRecord without its response. The response
   * comes first so that it can be packed while it streams. The dictionary is what the lines before it held.
   */
  deflate: string;
}

/** The dictionary is emptied this often, so that a damaged line costs few others. */
const CALLS_PER_DICTIONARY = 50;

/** As far back as deflate can refer. */
const WINDOW = 32 * 1024;

export const startsAfresh = (call: number): boolean => call % CALLS_PER_DICTIONARY === 0;

export const windowAfter = (window: Uint8Array, bytes: Uint8Array): Uint8Array =>
  concat([window, bytes.subarray(-WINDOW)]).subarray(-WINDOW);

/** The largest request or response body that is read. Providers refuse requests of half this size. */
export const MAX_BODY = 64 * 2 ** 20;

/** A reader forgets text that has not come again while it met this much, twice over. */
export const MAX_REMEMBERED = 8 * 2 ** 20;

/** The largest line or JSON object that is held in memory: a request and a response, both escaped. */
export const MAX_RECORD = 3 * MAX_BODY;

/** A zip archive lists its members at its end, so it is held in memory, packed. */
export const MAX_ARCHIVE = 2 ** 30;

/** Packed input may unpack to this, plus `MAX_RATIO` times its size. */
export const UNPACKED_ALLOWANCE = 256 * 2 ** 20;

/** Deflate packs the same prompt, sent over and over, about 150 to 1. Only filler packs tighter. */
export const MAX_RATIO = 200;

/** All the requests of a session file, written out. That is 40,000 requests of 200,000 tokens. */
export const MAX_SESSION_TEXT = 32 * 2 ** 30;

/** What one request may repeat of its own text, as with an unchanged screenshot: half of what providers accept. */
export const SELF_REPEAT_ALLOWANCE = 16 * 2 ** 20;

/** What a session file's requests may repeat beyond that, in all. */
export const MAX_SELF_REPEAT = 512 * 2 ** 20;

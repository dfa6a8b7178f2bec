/** The script keeps its `read` function on the window, under `Symbol.for` this name. */
export const READ_SYMBOL = "coldbyte.read";

/** What DevTools calls the script. It folds frames under node_modules away, so the app stays each request's initiator. */
export const SCRIPT_NAME = "coldbyte/node_modules/in-page.js";

/** DevTools gives no sign when it closes, so the script goes idle when it has not been read for this long. */
export const IDLE_AFTER_MS = 10_000;

/** The text in one reading, which the page must serialise in one task. */
export const CHARACTERS_PER_READING = 2 ** 18;

/** Past this much unread text the script leaves calls to DevTools. It is twice the largest body. */
export const MAX_UNREAD = 2 ** 27;

export const BINARY_TYPE = /^application\/vnd\.amazon\.eventstream/;

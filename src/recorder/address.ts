/** The feed stands at this path followed by the user's token. Every other path belongs to the upstream. */
export const FEED_PATH = "/_coldbyte/";

export const LOOPBACK_NAMES = ["127.0.0.1", "localhost"];

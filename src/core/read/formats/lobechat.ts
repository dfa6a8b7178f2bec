import type { ReplyReader } from "./format.ts";
import { inclusiveCounts, type Sent } from "./usage.ts";

interface Usage {
  totalInputTokens?: Sent;
  totalOutputTokens?: Sent;
  inputCacheMissTokens?: Sent;
  inputCachedTokens?: Sent;
  inputWriteCacheTokens?: Sent;
}

/** LobeChat sends a Chat request to its own server and gets named events back. */
export const readLobeChatReply: ReplyReader = (events) => {
  const usage = events.findLast(({ name }) => name === "usage")?.data as Usage | null | undefined;
  const said = events.filter(({ name, data }) => (name === "text" || name === "reasoning") && typeof data === "string");
  if (!said.length && usage?.totalInputTokens == null) return null;
  return {
    fromApp: true,
    answer: said.map(({ data }) => data).join(""),
    finished: events.some(({ name }) => name === "stop" || name === "usage"),
    usage: inclusiveCounts({
      input: usage?.totalInputTokens,
      output: usage?.totalOutputTokens,
      // It leaves out cache counts that are zero; a count of misses shows that it knew them.
      read: usage?.inputCachedTokens ?? (usage?.inputCacheMissTokens == null ? null : 0),
      write: usage?.inputWriteCacheTokens,
    }),
  };
};

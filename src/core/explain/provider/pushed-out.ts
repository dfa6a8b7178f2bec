import { nth } from "../../common/lists.ts";
import { overlapOf, sharedBlocks } from "../../simulate/as-sent.ts";
import { defineCause, isUnread } from "../cause.ts";

/** A local server read just what this request has in common with the call before it, which took its slot. */
export const pushedOut = defineCause({
  id: "provider-miss",
  family: "none",
  needs: "miss",
  givesWayTo: ["provider"],
  standsBeside: true,
  remedies: [],
  find(evidence) {
    const { turn, parent, turns, outcome, read, shortfall, prior } = evidence;
    const { rules, partial, host } = turn.call;
    // A template may put tools and system prompt in either order, so only an edit after both is sure to lie past the read.
    if (
      !rules.keepsAnswer ||
      partial ||
      prior.some(({ edits, doubtful }) => !doubtful && edits?.[0]?.section !== "messages")
    )
      return undefined;
    const other = turns
      .slice(parent.number, turn.number - 1)
      .findLast(({ call }) => call.host === host && !call.failed);
    if (!other || !isUnread(evidence, outcome.read)) return undefined;
    const shared = nth(turn.tokens.at, sharedBlocks(turn, other)) + (overlapOf(turn, other)?.tokens ?? 0);
    return Math.abs(read - shared) <= shortfall ? { position: read, subject: "slot", other } : undefined;
  },
  describe: ({ other }, { parent }) => ({
    title: "Pushed out by another call",
    what: `The server read only what this request shares with request ${other.number}, which took the place of request ${parent.number} in its cache.`,
    fix: "Give the server a slot for each conversation and side call, or memory to save prompts in (llama.cpp: -np, --cache-ram; Ollama: OLLAMA_NUM_PARALLEL).",
  }),
});

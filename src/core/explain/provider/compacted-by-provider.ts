import { hasNewCompaction } from "../../relate/compare/compaction.ts";
import { defineCause } from "../cause.ts";

/** Nothing that is sent again is lost, yet the read drops, which wants explaining. */
export const compactedByProvider = defineCause({
  id: "history-compacted",
  family: "provider",
  needs: "hit",
  remedies: [],
  find: ({ turn, alignment, read }) =>
    turn.compacted && hasNewCompaction(alignment) ? { position: read, subject: "provider" } : undefined,
  describe: () => ({
    title: "Compacted by the provider",
    what: "The provider's summary now stands for the history before it, so the read stops where that history began.",
    fix: "That is the price of a compaction. If it happens often, raise the threshold for it.",
  }),
});

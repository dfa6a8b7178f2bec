import { defineCause, VISIBLE } from "../cause.ts";

/** Pruning with no visible edit: the response says that the provider did it. */
export const historyCleared = defineCause({
  id: "history-pruned",
  family: "provider",
  needs: "miss",
  givesWayTo: [...VISIBLE, "breakpoints", "timing"],
  remedies: [],
  find: ({ turn, read }) => (turn.call.reply.clearedHistory ? { position: read, subject: "provider" } : undefined),
  describe: () => ({
    title: "Context cleared by the provider",
    what: "Context editing cleared old content on the provider's side.",
    fix: "Raise the trigger and clear_at_least in context_management, so that it clears rarely and in large steps.",
  }),
});

import type { Turn } from "../../relate/turn.ts";
import { defineCause } from "../cause.ts";
import { stillMatters } from "./setting.ts";

/** The two models, if they differ. What the responses name settles it, since an alias or a router hides the real one. */
function models({ call: a }: Turn, { call: b }: Turn): [string, string] | null {
  const [from, to] = a.reply.model && b.reply.model ? [a.reply.model, b.reply.model] : [a.model, b.model];
  return from && to && from !== to ? [from, to] : null;
}

export const modelChanged = defineCause({
  id: "model-changed",
  family: "setting",
  needs: "parent",
  remedies: [],
  find(evidence) {
    const { turn, parent } = evidence;
    const changed = models(parent, turn);
    return changed && stillMatters(evidence, (other) => models(other, turn) !== null)
      ? { position: 0, changed }
      : undefined;
  },
  describe: ({ changed: [from, to] }) => ({
    title: "Model changed",
    what: `The model changed from ${from} to ${to}, and each model has its own cache.`,
    fix: "Keep one model for a conversation, and give side tasks to another model with a short prompt of their own.",
  }),
});

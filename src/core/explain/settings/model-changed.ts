import type { Step } from "../../step.ts";
import type { Cause } from "../cause.ts";
import { stillMatters } from "./setting.ts";

/** The two models, if they differ. What the responses name settles it, since an alias or a router hides the real one. */
function models({ call: a }: Step, { call: b }: Step): [string, string] | null {
  const [from, to] = a.reply.model && b.reply.model ? [a.reply.model, b.reply.model] : [a.model, b.model];
  return from && to && from !== to ? [from, to] : null;
}

export const modelChanged: Cause = {
  id: "model-changed",
  remedy: "none",
  find(scene) {
    const { step, parent } = scene;
    const changed = models(parent, step);
    if (!changed || !stillMatters(scene, (other) => models(other, step) !== null)) return undefined;
    return {
      position: 0,
      title: "Model changed",
      what: `The model changed from ${changed[0]} to ${changed[1]}, and each model has its own cache.`,
      fix: "Keep one model for a conversation, and give side tasks to another model with a short prompt of their own.",
    };
  },
};

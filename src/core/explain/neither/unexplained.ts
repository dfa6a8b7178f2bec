import type { Cause } from "../cause.ts";

export const unexplained: Cause = {
  id: "unexplained",
  remedy: "none",
  find({ step, parent, read, found }) {
    if (found.length || !(step.call.partial || parent.call.partial)) return undefined;
    const cut = step.prompt.body.flaw ?? parent.prompt.body.flaw;
    return {
      position: read,
      title: "Cause not visible",
      what: `Nothing that was seen explains the miss, and ${cut ? "a body was captured only in part" : "the app's server finishes the prompt"}.`,
      fix: cut
        ? "Capture whole bodies, then look again."
        : "Run coldbyte record in front of the provider to see the whole prompt.",
    };
  },
};

import type { Edit } from "../../relate/compare/alignment.ts";
import { isInHistory, MOSTLY } from "../../relate/compare/alignment.ts";
import { volatileKinds } from "../../relate/compare/excerpt.ts";
import type { VolatileKind } from "../../relate/compare/volatile.ts";
import { tokensBefore } from "../../relate/tokens.ts";
import type { Evidence } from "../cause.ts";
import { capitalised, contentCause, placeOf, quoteOf, tailOf } from "./content.ts";
import { movingInjection } from "./moving-injection.ts";

const WORDS: Record<VolatileKind, { noun: string; title: string }> = {
  time: { noun: "the time", title: "Clock" },
  date: { noun: "the date", title: "Date" },
  id: { noun: "an id that changes", title: "Changing id" },
  counter: { noun: "a counter", title: "Counter" },
};

const PLACES = { tools: "tools", system: "system prompt", messages: "history" };

/** The span that names the fault: a clock if there is one. */
function mainValue({ alignment }: Evidence, edit: Edit): { index: number; kind: VolatileKind } {
  const kinds = volatileKinds(alignment, edit);
  const index = Math.max(kinds.indexOf("time"), kinds.findIndex(Boolean));
  return { index, kind: kinds[index] ?? "id" };
}

export const volatileValue = contentCause({
  id: "volatile-value",
  givesWayTo: [movingInjection],
  claims(edit, evidence) {
    const kinds = volatileKinds(evidence.alignment, edit);
    // Beside another edit to the same system prompt, only a plain clock is sure to be a fault of its own.
    return (
      kinds.length > 0 &&
      (kinds.every(Boolean) || (edit.section === "system" && edit.kept > MOSTLY && kinds.includes("time")))
    );
  },
  details(edits, evidence) {
    const { turn, alignment } = evidence;
    const [edit] = edits;
    const { kind } = mainValue(evidence, edit);
    return {
      subject: `${edit.section} ${kind === "date" ? "time" : kind}`,
      remedies: [isInHistory(alignment, edit) ? "restore" : "move-values"],
      shares: edits.some((one) => volatileKinds(alignment, one).includes(null)),
      position: tokensBefore(turn, alignment, edit) + (volatileKinds(alignment, edit)[0] ? 0 : 1),
    };
  },
  describe([edit], evidence) {
    const { index, kind } = mainValue(evidence, edit);
    const { noun, title } = WORDS[kind];
    return {
      title: `${title} in ${PLACES[edit.section]}`,
      what: `${capitalised(placeOf(evidence, edit))} contains ${noun}.`,
      quote: quoteOf(evidence, edit, index),
      fix: isInHistory(evidence.alignment, edit)
        ? "Fix the value when the message is first sent, and store it with the message."
        : `Take it out of ${placeOf(evidence, edit)} and send it in ${tailOf(evidence)}.`,
    };
  },
});

import type { Edit } from "../../relate/compare/alignment.ts";
import { spansOfEdit, textsOf } from "../../relate/compare/excerpt.ts";
import { type VolatileKind, volatileKind } from "../../relate/compare/volatile.ts";
import { tokensBefore } from "../../simulate/predict.ts";
import type { Scene } from "../cause.ts";
import { capitalised, contentCause, placeOf, quoteOf, tailOf } from "./content.ts";

const WORDS: Record<VolatileKind, { noun: string; title: string }> = {
  time: { noun: "the time", title: "Clock" },
  date: { noun: "the date", title: "Date" },
  id: { noun: "an id that changes", title: "Changing id" },
  counter: { noun: "a counter", title: "Counter" },
};

const PLACES = { tools: "tools", system: "system prompt", messages: "history" };

/** For each changed span of an edit, its kind of volatile value or null. */
export function volatileKinds({ alignment }: Pick<Scene, "alignment">, edit: Edit): (VolatileKind | null)[] {
  if (edit.type !== "edited") return [null];
  return spansOfEdit(alignment, edit).map((span) => volatileKind(...textsOf(alignment, edit), span));
}

export const volatileValue = contentCause({
  id: "volatile-value",
  claims(edit, scene) {
    const kinds = volatileKinds(scene, edit);
    // Beside another edit to the same system prompt, only a plain clock is sure to be a fault of its own.
    return (
      kinds.length > 0 &&
      (kinds.every(Boolean) || (edit.section === "system" && edit.kept > 0.5 && kinds.includes("time")))
    );
  },
  explain(edits, scene) {
    const [edit] = edits;
    const kinds = volatileKinds(scene, edit);
    const index = Math.max(kinds.indexOf("time"), kinds.findIndex(Boolean));
    const kind = kinds[index] ?? "id";
    const { noun, title } = WORDS[kind];
    return {
      title: `${title} in ${PLACES[edit.section]}`,
      what: `${capitalised(placeOf(scene, edit))} contains ${noun}.`,
      quote: quoteOf(scene, edit, index),
      fix:
        edit.section === "messages"
          ? "Fix the value when the message is first sent, and store it with the message."
          : `Take it out of ${placeOf(scene, edit)} and send it in ${tailOf(scene)}.`,
      subject: `${edit.section} ${kind === "date" ? "time" : kind}`,
      shares: edits.some((one) => volatileKinds(scene, one).includes(null)),
      position: tokensBefore(scene.step, scene.alignment, edit) + (kinds[0] ? 0 : 1),
    };
  },
});

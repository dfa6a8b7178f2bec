import type { SharedText } from "../../common/rope.ts";
import { commonPrefix, commonSuffix } from "../../common/text.ts";
import { textsOf } from "../../relate/compare/excerpt.ts";
import { contentCause, placeOf } from "./content.ts";
import { keyOrder } from "./key-order.ts";

const visible = (text: string) => text.normalize("NFC").replace(/[\s\p{Default_Ignorable_Code_Point}]/gu, "");

/** Characters of a change that are looked at first. */
const GLANCE = 100;
/** A letter with its accents is no longer than this. */
const LETTER = 4;

/** The differing middles, with enough before them for an accent to find its letter. */
function middles(before: SharedText, after: SharedText, most = Number.POSITIVE_INFINITY): [string, string] {
  const prefix = commonPrefix(before, after);
  const suffix = commonSuffix(before, after, prefix);
  const middle = (text: SharedText) =>
    text.slice(Math.max(0, prefix - LETTER), Math.min(prefix + most, text.length - suffix + LETTER));
  return [middle(before), middle(after)];
}

export const invisibleChange = contentCause({
  id: "invisible-change",
  givesWayTo: [keyOrder],
  claims(edit, { alignment }) {
    // Most edits are plain to see from their first words. The last letter there may yet get an accent.
    const [a = "", b = ""] = middles(...textsOf(alignment, edit), GLANCE).map((text) => visible(text).slice(0, -2));
    if (!a.startsWith(b) && !b.startsWith(a)) return false;
    const [before, after] = middles(...textsOf(alignment, edit));
    return before !== after && visible(before) === visible(after);
  },
  describe([edit], evidence) {
    const [before, after] = middles(...textsOf(evidence.alignment, edit));
    const kind =
      before.normalize("NFC") === after.normalize("NFC")
        ? "Unicode form"
        : before.replaceAll("\r", "") === after.replaceAll("\r", "")
          ? "line ends"
          : "whitespace or invisible characters";
    return {
      title:
        kind === "Unicode form"
          ? "Unicode form changed"
          : kind === "line ends"
            ? "Line ends changed"
            : "Whitespace changed",
      what: `The text of ${placeOf(evidence, edit)} looks the same and differs in its ${kind}.`,
      fix: "Trim and normalise text once, before it is first sent, and store it as sent.",
    };
  },
});

import { getOrAdd, nth } from "../../common/lists.ts";
import { placeOfText } from "../../common/text.ts";
import { isFromModel } from "../../read/prompt/block.ts";
import { type Edit, isInAnsweredTurn, MOSTLY } from "../../relate/compare/alignment.ts";
import { spansOfEdit } from "../../relate/compare/excerpt.ts";
import { tokensOfBlock } from "../../relate/tokens.ts";
import type { Evidence } from "../cause.ts";
import { contentCause, inQuotes, newBlock, oldBlock, quoteOf, tailOf } from "./content.ts";
import { linesReordered } from "./lines-reordered.ts";

/** Text was glued to the last message, and is gone from it now that it is no longer last. */
function wasGlued(edit: Edit, evidence: Evidence): boolean {
  const [before, after] = [oldBlock(evidence, edit), newBlock(evidence, edit)];
  const onlyLost = () => spansOfEdit(evidence.alignment, edit).every((span) => !after.text.slice(...span.after).trim());
  // A result that loses most of its text, which turns up nowhere else, was pruned.
  const wasPruned = before.kind === "result" && edit.kept < MOSTLY;
  return (
    after.text.length < before.text.length && !wasPruned && (placeOfText(before.text, after.text) >= 0 || onlyLost())
  );
}

/** A block stood with the last message. One that came after it, alone, is a harmless tail unless it is long. */
function wasAttached(edit: Edit, { parent, alignment, shortfall }: Evidence): boolean {
  const { pieceOf, blocks } = alignment.before;
  const staysBeside = [edit.before - 1, edit.before + 1].some(
    (place) => pieceOf[place] === pieceOf[edit.before] && alignment.source.includes(place),
  );
  const travels = tokensOfBlock(parent.tokens, edit.before) * edit.kept > shortfall;
  // An app's server puts its breakpoint on whatever is last, which no marker cause can show.
  const takesBreakpoint = parent.call.partial && Boolean(parent.usage?.write) && edit.kept > MOSTLY;
  const { kind, effect } = nth(blocks, edit.before);
  return kind !== "result" && effect !== "passing" && (!edit.branch || staysBeside || travels || takesBreakpoint);
}

const known = new WeakMap<Edit[], Map<number | undefined, Edit>>();

/** The edits where a block left, by where it went. */
const departures = ({ open }: Evidence) =>
  getOrAdd(
    known,
    open,
    () =>
      new Map(
        open.filter(({ type, twin }) => type === "removed" && twin !== undefined).map((edit) => [edit.twin, edit]),
      ),
  );

/** A block keeps its distance from the end while the history grows, as an author's note does. */
function keepsItsDepth(edit: Edit, evidence: Evidence): boolean {
  const { before, after } = evidence.alignment;
  if (edit.twin === undefined || edit.section === "tools") return false;
  const [from, to] = edit.type === "removed" ? [edit.before, edit.twin] : [edit.twin, edit.after];
  return (
    departures(evidence).size === 1 &&
    to > from &&
    to >= after.systemEnd &&
    before.blocks.length - from === after.blocks.length - to &&
    !isFromModel(nth(before.blocks, from))
  );
}

export const movingInjection = contentCause({
  id: "moving-injection",
  remedies: ["move-to-end", "restore"],
  givesWayTo: [linesReordered],
  seesBranches: true,
  claims(seen, evidence) {
    if (!seen.branch && keepsItsDepth(seen, evidence)) return true;
    // A block that moved is judged where it left.
    const edit = (seen.type === "added" && departures(evidence).get(seen.after)) || seen;
    if (!isInAnsweredTurn(evidence.alignment, edit)) return false;
    return edit.type === "edited" ? wasGlued(edit, evidence) : wasAttached(edit, evidence);
  },
  details: () => ({ subject: "messages" }),
  describe: ([edit], evidence) => ({
    title: "Injected text moved",
    what: keepsItsDepth(edit, evidence)
      ? "A note is kept at a fixed distance from the end, so it moves on with every turn."
      : "Text was placed with whichever message was last, and is gone from there on the next turn.",
    quote:
      edit.type === "removed"
        ? inQuotes(oldBlock(evidence, edit).text)
        : quoteOf(evidence, edit)?.filter((part) => part !== "removed "),
    fix: `Leave it in the history where it was first sent, or send it as ${tailOf(evidence)}.`,
  }),
});

import { nth, sum } from "../common/lists.ts";
import type { Verdict } from "../contract/report.ts";
import { strippedReasoning } from "../explain/content/reasoning-dropped.ts";
import { GENERAL, shortfallOf } from "../providers/table.ts";
import { type Alignment, type Edit, isInAnsweredTurn } from "../relate/compare/alignment.ts";
import { tokensOfBlock } from "../relate/tokens.ts";
import type { Step } from "../step.ts";

/** A note at the very end that is shorter than this costs no more than a healthy request leaves unread. */
const TAIL_TOKENS = GENERAL.shortfall;

/** How much of the parent's input a request sends again, and how much it leaves behind. */
export function repetitionOf(step: Step, parent: Step, alignment: Alignment): Pick<Step, "repeated" | "dropped"> {
  const { edits, source } = alignment;
  const { tokens, usage } = step;
  const branch = edits.find((edit) => edit.branch);
  const gone = edits.filter(({ type }) => type !== "added");
  const sizeOf = (edit: Edit) => tokensOfBlock(parent.tokens, edit.before);
  // What a branch shares by chance is not sent again; a long text that follows the last message around is.
  const travels = (edit: Edit) => isInAnsweredTurn(alignment, edit) && sizeOf(edit) * edit.kept > TAIL_TOKENS;
  const keptOf = (edit: Edit) => (!edit.branch || travels(edit) ? sizeOf(edit) * edit.kept : 0);
  const stripped = sum(strippedReasoning(step), (index) => tokensOfBlock(parent.tokens, index));
  const dropped = stripped + sum(gone, (edit) => sizeOf(edit) - keptOf(edit));

  // It can be counted in either request. The one with less text of its own, or whose read marks the branch, is closer.
  let countedHere =
    nth(tokens.at, 0) + sum(gone, (edit) => (edit.twin === undefined || edit.branch ? keptOf(edit) : 0));
  for (let i = 0; i < (branch?.after ?? source.length); i++)
    if (source[i] !== -1) countedHere += tokensOfBlock(tokens, i);
  const isCut = step.prompt.body.flaw !== null || parent.prompt.body.flaw !== null;
  const parentIsCloser = isCut || (!(branch && usage?.read) && dropped <= tokens.total - countedHere);
  const counted = parent.tokens.measured && parentIsCloser ? parent.tokens.total - dropped : countedHere;
  return { repeated: Math.min(counted, tokens.total), dropped };
}

/** Where new and repeated text were never counted apart, their split is this uncertain. */
const SPLIT_ERROR = 0.25;

export function verdictOf(step: Step): { verdict: Verdict; lostTokens: number | null } {
  const { call, usage, parent, tokens, repeated, dropped } = step;
  const { rules } = call;
  if (call.failed) return { verdict: "failed", lostTokens: null };
  if (!usage) {
    // Spoiled usage still shows that something was read, though not how much was lost.
    const reported = call.reply.usage;
    const spoiled = reported?.cacheReported && (reported.inconsistent || call.reply.severalPasses);
    return { verdict: !spoiled ? "unknown" : !parent ? "first" : reported.read ? "hit" : "unknown", lostTokens: null };
  }
  const cached = usage.read + usage.write;
  if (!cached && tokens.total < rules.minimum) return { verdict: "uncacheable", lostTokens: 0 };
  if (!parent) return { verdict: "first", lostTokens: 0 };

  const parentCached = parent.usage ? parent.usage.read + parent.usage.write : 0;
  const minimum = Math.min(rules.minimum, usage.read || rules.minimum, parentCached || rules.minimum);
  const guessed = parent.tokens.measured ? Math.min(dropped, tokens.total - repeated) : tokens.total - repeated;
  const doubt = step.change?.branch || !parent.tokens.measured ? SPLIT_ERROR * Math.min(guessed, repeated) : 0;
  const lost = Math.round(repeated - usage.read);
  if (repeated - doubt >= minimum && lost > shortfallOf(rules, repeated) + doubt)
    return { verdict: "miss", lostTokens: lost };
  return { verdict: usage.read ? "hit" : "first", lostTokens: 0 };
}

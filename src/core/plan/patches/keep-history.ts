import { count } from "../../common/words.ts";
import { historyTrimmed } from "../../explain/content/history-trimmed.ts";
import { isInHistory } from "../../relate/compare/alignment.ts";
import { isBound } from "../../relate/turn.ts";
import type { Billed } from "../bill.ts";
import type { Patcher } from "../patch.ts";
import { editsOf } from "../patch.ts";
import { cutMessagesDeeper, cutTextDeeper } from "./cut-deeper.ts";

/** How far a prompt may grow, as a multiple of its size now, before it is cut back. */
const GROWTH = [2, 1.5];

/** Keeps what was trimmed or pruned, and pays to read it, until there is much of it to drop in one step. */
export const keepHistory: Patcher = (problem, session) => {
  const { members, example, exampleIn } = problem;

  const isInOneText = ({ turn: { alignment } }: Billed) =>
    alignment?.edits.some((edit) => edit.type === "edited" && undoes.has(edit) && !isInHistory(alignment, edit));
  const undoes = editsOf(problem, session);
  if (members.some(({ turn }) => isBound(turn))) return [];
  const isWindow = example.cause === historyTrimmed;
  // History inside one text has no blocks to keep.
  if (members.some(isInOneText)) return isWindow ? [cutTextDeeper(session, undoes)] : [];
  const largest = members.reduce(
    (most, { turn }) => Math.max(most, turn.tokens.total, turn.parent?.tokens.total ?? 0),
    0,
  );
  const limits = GROWTH.map((growth) =>
    Math.max(largest, Math.min(roundNumber(largest * growth), exampleIn.turn.call.rules.roomFor)),
  );
  // Sending less history always costs less, so that is offered only where there is no room for more.
  if (isWindow && limits.every((limit) => limit === largest)) return [cutMessagesDeeper(session, undoes)];
  return [...new Set(limits)].map((mostTokens) => ({
    safe: false,
    sentence: `Leave the history as it was sent until the prompt would pass ${count(mostTokens)} tokens, and only then cut it back as you do now, all in one step.`,
    undoes,
    mostTokens,
  }));
};

const roundNumber = (value: number) => Number(value.toPrecision(2));

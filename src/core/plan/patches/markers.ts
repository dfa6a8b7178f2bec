import { MARKED } from "../../providers/rows/claude.ts";
import type { Patcher } from "../patch.ts";
import { forAgents, turnsOf } from "../patch.ts";

/** Marks the last block, on a model that turns out to cache only what is marked. */
export const mark: Patcher = (problem) => {
  const rewrite = forAgents(problem, (draft) => {
    const rules = draft.rules.entries === "breakpoints" ? draft.rules : { ...draft.rules, ...MARKED };
    return { ...draft, rules, markers: [{ end: draft.items.length - draft.tail, ttl: undefined }] };
  });
  const agents = problem.members.flatMap(({ turn }) => [turn, turn.parent ?? []].flat());
  return [{ safe: true, rewrite, mends: new Set(agents), outsideRequests: problem.exampleIn.turn.call.partial }];
};

export const unmark: Patcher = (problem) => [
  { safe: true, rewrite: forAgents(problem, (draft) => ({ ...draft, markers: [] })), mends: turnsOf(problem.members) },
];

import type { Patcher } from "../patch.ts";

/** Starts each request once the answer that writes its prefix has begun. */
export const wait: Patcher = ({ members }) => {
  const starts = new Map(members.map(({ turn, outcome }) => [turn, outcome.met[0]?.visibleAt]));
  return [
    {
      safe: true,
      outsideRequests: true,
      rewrite: (draft) => ({ ...draft, startedAt: starts.get(draft.turn) ?? draft.startedAt }),
    },
  ];
};

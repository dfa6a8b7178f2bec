import type { Hypothesis } from "./hypothesis.ts";
import { readsIf } from "./hypothesis.ts";

export const accountChanged: Hypothesis = {
  id: "account-changed",
  remedies: ["keep-setting"],
  predict: (trial) =>
    trial.open.some(
      ({ turn: { call, parent } }) => call.account && parent?.call.account && call.account !== parent.call.account,
    )
      ? [
          readsIf(trial, (draft) => ({
            ...draft,
            scope: { ...draft.scope, cache: `${draft.scope.cache} ${draft.turn.call.account}` },
          })),
        ]
      : [],
  describe: ({ parent }) => ({
    title: "Account changed",
    what: `The request used another key, account or organisation than request ${parent?.number}, and the reads show that each has a cache of its own.`,
    fix: "Keep a conversation on one account; where keys rotate, choose one for each conversation.",
  }),
};

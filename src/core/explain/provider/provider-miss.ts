import { duration, plural } from "../../common/words.ts";
import { expiryOf } from "../../simulate/simulate.ts";
import { defineCause } from "../cause.ts";
import { unexplained } from "./unexplained.ts";

export const providerMiss = defineCause({
  id: "provider-miss",
  family: "none",
  needs: "miss",
  givesWayTo: [unexplained],
  remedies: [],
  find: ({ read, prior }) => (prior.length ? undefined : { position: read }),
  describe(_, { turn, parent, read, shortfall, parentOutcome: { left } }) {
    const { rules, startedAt, account } = turn.call;
    const isInTime = left?.lifetimeMs && !rules.lifetimeIsCeiling && startedAt <= expiryOf(left);
    const ruledOut = [
      "a change to the prompt, model or settings",
      account && account === parent.call.account && "another key",
      isInTime && "expiry",
      rules.entries === "breakpoints" && "the breakpoints",
      "a start before the last answer",
    ].filter((one) => typeof one === "string");
    const between = turn.number - parent.number - 1;
    return {
      title: "Provider missed",
      what:
        `The request repeats request ${parent.number}, from ${duration(startedAt - parent.call.startedAt)} earlier` +
        `${between && rules.keepsAnswer ? ` with ${plural(between, "other call")} in between` : ""}, ` +
        `and ${rules.provider} ${read > shortfall ? "read only part of it" : read ? "read almost none of it" : "read none of it"}. Ruled out: ${ruledOut.join("; ")}.`,
      fix: rules.nextStep,
    };
  },
});

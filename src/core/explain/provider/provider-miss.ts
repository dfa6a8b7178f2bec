import { duration, plural } from "../../common/words.ts";
import { routingKeyAdvice } from "../../providers/rules.ts";
import { GENERAL } from "../../providers/table.ts";
import type { Turn } from "../../relate/turn.ts";
import { expiryOf } from "../../simulate/simulate.ts";
import { defineCause } from "../cause.ts";
import { pushedOut } from "./pushed-out.ts";
import { unexplained } from "./unexplained.ts";

/** With this share read, the host plainly caches the model and found the entry. */
const MOST_OF_IT = 0.8;

function nextStepFor({ call: { rules, settings }, repeated }: Turn, read: number): string {
  if (rules.nextStep !== GENERAL.nextStep) return rules.nextStep;
  if (read > MOST_OF_IT * repeated)
    return "Some hosts cache only whole blocks of many tokens. Ask this one for its block size: a loss smaller than that needs no fix.";
  const lacksKey = rules.wantsKey && !settings.some(({ kind }) => kind === "routing");
  return lacksKey ? routingKeyAdvice(rules) : rules.nextStep;
}

export const providerMiss = defineCause({
  id: "provider-miss",
  family: "none",
  needs: "miss",
  givesWayTo: [unexplained, pushedOut],
  remedies: [],
  find: ({ read, prior }) => (prior.length ? undefined : { position: read }),
  describe(_, { turn, parent, alignment, read, shortfall, parentOutcome: { left } }) {
    const { rules, startedAt, account } = turn.call;
    const isInTime = left?.lifetimeMs && !rules.lifetimeIsCeiling && startedAt <= expiryOf(left);
    const ruledOut = [
      `a change to ${alignment.edits.length ? "the repeated part" : "the prompt"}, the model or the settings`,
      account && account === parent.call.account && "another key",
      isInTime && "expiry",
      rules.entries === "breakpoints" && "the breakpoints",
      "starting before the earlier answer began",
    ].filter((one) => typeof one === "string");
    const between = turn.number - parent.number - 1;
    return {
      title: "Provider missed",
      what:
        `The request repeats ${alignment.edits.length ? "part of " : ""}request ${parent.number}, from ${duration(startedAt - parent.call.startedAt)} earlier` +
        `${between && rules.keepsAnswer ? ` with ${plural(between, "other call")} in between` : ""}, ` +
        `and ${rules.provider} ${read > shortfall ? "read only part of it" : read ? "read almost none of it" : "read none of it"}. Ruled out: ${ruledOut.join("; ")}.`,
      fix: nextStepFor(turn, read),
    };
  },
});

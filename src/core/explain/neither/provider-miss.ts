import { duration } from "../../common/words.ts";
import type { Cause } from "../cause.ts";

export const providerMiss: Cause = {
  id: "provider-miss",
  remedy: "none",
  find({ step, parent, read, found }) {
    if (found.length) return undefined;
    const { rules, startedAt } = step.call;
    const pause = duration(startedAt - parent.call.startedAt);
    return {
      position: read,
      title: "Provider missed",
      what: `The request repeats request ${parent.number}, from ${pause} earlier, and ${rules.provider} ${read ? "read only part of it" : "read none of it"}; nothing in the request explains that.`,
      fix: `There is nothing to change in the prompt. If it happens often, check that the API key stays the same${rules.routingKeys.length ? " and send a routing key where the provider takes one" : ""}.`,
    };
  },
};

import { duration } from "../../common/words.ts";
import { defineCause } from "../cause.ts";
import { unexplained } from "./unexplained.ts";

export const providerMiss = defineCause({
  id: "provider-miss",
  family: "none",
  needs: "miss",
  givesWayTo: [unexplained],
  remedies: [],
  find: ({ read, prior }) => (prior.length ? undefined : { position: read }),
  describe(_, { turn, parent, read }) {
    const { rules, startedAt } = turn.call;
    const pause = duration(startedAt - parent.call.startedAt);
    return {
      title: "Provider missed",
      what: `The request repeats request ${parent.number}, from ${pause} earlier, and ${rules.provider} ${read ? "read only part of it" : "read none of it"}; nothing in the request explains that.`,
      fix: `There is nothing to change in the prompt. If it happens often, check that the API key stays the same${rules.routingKeys.length ? " and send a routing key where the provider takes one" : ""}.`,
    };
  },
});

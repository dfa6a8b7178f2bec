import { nth } from "../../common/lists.ts";
import { keepReasoningAdvice } from "../../providers/rules.ts";
import { strippedReasoning } from "../../relate/repetition.ts";
import { defineCause } from "../cause.ts";
import { historyCleared } from "./history-cleared.ts";

/** The provider's rules say that it strips reasoning, and the read stops where the reasoning began. */
export const reasoningStripped = defineCause({
  id: "reasoning-dropped",
  family: "provider",
  needs: "miss",
  givesWayTo: [historyCleared],
  remedies: [],
  find({ turn, parent, read, shortfall }) {
    const [first] = strippedReasoning(turn);
    if (first === undefined) return undefined;
    const position = nth(parent.tokens.at, first);
    const stopsThere =
      read <= position + shortfall && (turn.call.rules.entries === "breakpoints" || read >= position - shortfall);
    return stopsThere ? { position, doubtful: true, subject: "provider" } : undefined;
  },
  describe: (_, { turn }) => ({
    title: "Reasoning stripped",
    what: `On this model ${turn.call.rules.provider} strips earlier reasoning when a new user turn arrives, which changes the prompt although the request did not.`,
    fix: keepReasoningAdvice(turn.call.rules),
  }),
});

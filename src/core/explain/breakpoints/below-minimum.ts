import { count } from "../../common/words.ts";
import { defineCause } from "../cause.ts";

export const belowMinimum = defineCause({
  id: "below-minimum",
  family: "breakpoints",
  needs: "short-prompt",
  remedies: [],
  find: () => ({ position: 0 }),
  describe(_, { turn: { call, tokens } }) {
    const { minimum, minimumKnown } = call.rules;
    const limit = minimumKnown
      ? `this model caches from ${count(minimum)}`
      : `most caches start at ${count(minimum)}, though this one's minimum is not known`;
    return {
      title: "Too short to cache",
      what: `The prompt has ${count(tokens.total)} tokens, and ${limit}.`,
      fix: "Nothing needs fixing for a short prompt; a prefix that is sent often can pay to be lengthened past the minimum.",
    };
  },
});

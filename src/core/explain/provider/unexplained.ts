import { defineCause } from "../cause.ts";

export const unexplained = defineCause({
  id: "unexplained",
  family: "none",
  needs: "miss",
  givesWayTo: ["provider"],
  remedies: [],
  find: ({ turn, parent, read, prior }) =>
    !prior.length && (turn.call.partial || parent.call.partial) ? { position: read } : undefined,
  describe(_, { turn, parent, read }) {
    const cut = turn.prompt.body.flaw ?? parent.prompt.body.flaw;
    const isTrace = [turn, parent].some(({ call }) => call.caveats.includes("approximate"));
    const writesAnew = !isTrace && !read && turn.usage?.write && parent.usage?.write;
    const lead = writesAnew
      ? "The whole prompt is written anew, so look for a value that changes, such as a clock, in what the server adds. "
      : "";
    return {
      title: "Cause not visible",
      what: `No change to the part that was seen explains the miss, and ${cut ? "a body was captured only in part" : isTrace ? "a trace leaves out breakpoints and settings" : "the app's server adds the rest of the prompt"}.`,
      fix: cut
        ? "Capture whole bodies, then look again."
        : `${lead}Run coldbyte record in front of the provider to see the whole prompt.`,
    };
  },
});

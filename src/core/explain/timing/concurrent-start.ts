import { nth } from "../../common/lists.ts";
import { duration } from "../../common/words.ts";
import { defineCause, isUnread } from "../cause.ts";

export const concurrentStart = defineCause({
  id: "concurrent-start",
  family: "timing",
  needs: "miss",
  remedies: ["wait"],
  find(evidence) {
    const { turn, outcome, read } = evidence;
    const [entry] = outcome.met;
    const earlyMs = entry ? entry.visibleAt - turn.call.startedAt : 0;
    return entry && earlyMs > 0 && isUnread(evidence, nth(turn.tokens.at, entry.end))
      ? { position: read, earlyMs }
      : undefined;
  },
  describe: ({ earlyMs }) => ({
    title: "Started too early",
    what: `The request started ${duration(earlyMs)} before the first answer with this prefix began, and an entry can be read only from then on.`,
    fix: "Send one request first and wait for its answer to begin, then send the rest in parallel.",
  }),
});

import { nth } from "../../common/lists.ts";
import { duration } from "../../common/words.ts";
import { type Cause, isUnread } from "../cause.ts";

export const concurrentStart: Cause = {
  id: "concurrent-start",
  remedy: "keep-prefix",
  find(scene) {
    const { step, read } = scene;
    const [entry] = step.held;
    const early = entry ? entry.visibleAt - step.call.startedAt : 0;
    if (!entry || early <= 0 || !isUnread(scene, nth(step.tokens.at, entry.end))) return undefined;
    return {
      position: read,
      title: "Started too early",
      what: `The request started ${duration(early)} before the first answer with this prefix began, and an entry can be read only from then on.`,
      fix: "Send one request first and wait for its answer to begin, then send the rest in parallel.",
    };
  },
};

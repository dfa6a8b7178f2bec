import { nth } from "../../common/lists.ts";
import { duration } from "../../common/words.ts";
import { type Entry, idleMs, isExpired } from "../../simulate/model.ts";
import { tokensBefore } from "../../simulate/predict.ts";
import { type Cause, hasContentFault, hasFirmFault, isUnread, type Scene } from "../cause.ts";

/** The entry that was there to be read and was not. Old history that only an edit falls back on does not count. */
function unreadEntry(scene: Scene): Entry | undefined {
  const { step, alignment } = scene;
  const [entry] = step.held;
  const [edit] = alignment.edits;
  // Without breakpoints, the unchanged start of an edited block was there to be read too.
  const startWasThere = edit && step.call.rules.entries === "anywhere" && !hasOtherCache(scene);
  if (startWasThere && parentsEntry(scene) && isUnread(scene, tokensBefore(step, alignment, edit)))
    return parentsEntry(scene);
  const unread = entry && isExpired(entry, step.call) && isUnread(scene, nth(step.tokens.at, entry.end));
  return unread && (!hasContentFault(scene) || parentsEntry(scene)) ? entry : undefined;
}

const hasOtherCache = ({ found }: Scene): boolean => found.some(({ edits, doubtful }) => !edits && !doubtful);

/** The parent's own entry, if it would have been gone even without the other faults. */
function parentsEntry({ step, parent }: Scene): Entry | undefined {
  const entry = parent.stored.at(-1);
  return entry && isExpired(entry, step.call) ? entry : undefined;
}

export const expired: Cause = {
  id: "expired",
  remedy: "longer-lifetime",
  find(scene) {
    const { step, read, found } = scene;
    const { rules } = step.call;
    const shown = unreadEntry(scene);
    const isHidden = hasFirmFault(scene) && rules.punctual && !found.some(({ id }) => id === "model-changed");
    const entry = shown ?? (isHidden ? parentsEntry(scene) : undefined);
    if (!entry?.lifetimeMs) return undefined;
    const answering = entry.by.call.timing.totalMs ?? 0;
    const longer = rules.longLifetime && rules.longLifetime.ms > entry.lifetimeMs ? rules.longLifetime : undefined;
    return {
      position: shown ? read : step.repeated,
      title: "Cache expired",
      what:
        `${duration(idleMs(entry, step.call))} passed since request ${entry.by.number} began` +
        `${answering > 30_000 ? `, ${duration(answering)} of it spent answering` : ""}, ` +
        `and the entry ${rules.punctual ? "lives" : "may be gone after"} ${duration(entry.lifetimeMs)}.`,
      fix: longer
        ? `If such pauses are common, ${longer.how} for the ${longer.name} lifetime.`
        : "Nothing in the request can prevent it; shorten the pause, or expect one miss after each.",
    };
  },
};

import { nth } from "../../common/lists.ts";
import { duration } from "../../common/words.ts";
import { longLifetimeAdvice } from "../../providers/rules.ts";
import { tokensBefore } from "../../relate/tokens.ts";
import type { SentRequest } from "../../simulate/as-sent.ts";
import type { Entry } from "../../simulate/simulate.ts";
import { expiryOf } from "../../simulate/simulate.ts";
import type { Evidence } from "../cause.ts";
import { defineCause, isUnread, VISIBLE } from "../cause.ts";
import { modelChanged } from "../settings/model-changed.ts";

/** An answer that takes longer than this has used up a part of the lifetime worth naming. */
const LONG_ANSWER_MS = 30_000;

/** The entry that was there to be read and was not. Old history that only an edit falls back on does not count. */
function unreadEntry(evidence: Evidence): Entry<SentRequest> | undefined {
  const { turn, alignment, outcome, prior } = evidence;
  const [entry] = outcome.met;
  const [edit] = alignment.edits;
  const hasOtherCache = prior.some(({ edits, doubtful }) => !edits && !doubtful);
  // Without breakpoints, the unchanged start of an edited block was there to be read too.
  const startWasThere = edit && turn.call.rules.entries === "anywhere" && !hasOtherCache;
  if (startWasThere && parentsEntry(evidence) && isUnread(evidence, tokensBefore(turn, alignment, edit)))
    return parentsEntry(evidence);
  const unread = entry?.expired && isUnread(evidence, nth(turn.tokens.at, entry.end));
  return unread && (!prior.some(({ edits }) => edits) || parentsEntry(evidence)) ? entry : undefined;
}

/** The parent's own entry, if it would have been gone even without the other faults. */
const parentsEntry = ({ turn, parentOutcome: { left } }: Evidence) =>
  left && turn.call.startedAt > expiryOf(left) ? left : undefined;

export const expired = defineCause({
  id: "expired",
  family: "timing",
  needs: "miss",
  givesWayTo: [...VISIBLE, "breakpoints"],
  standsBeside: true,
  remedies: ["lifetime"],
  find(evidence) {
    const { turn, read, prior } = evidence;
    const shown = unreadEntry(evidence);
    const isHidden =
      turn.call.rules.punctual &&
      prior.some(({ doubtful }) => !doubtful) &&
      !prior.some(({ cause }) => cause === modelChanged);
    const entry = shown ?? (isHidden ? parentsEntry(evidence) : undefined);
    return entry?.lifetimeMs
      ? { position: shown ? read : turn.repeated, last: entry.by.turn, lifetimeMs: entry.lifetimeMs }
      : undefined;
  },
  describe({ last, lifetimeMs }, { turn }) {
    const { rules, startedAt } = turn.call;
    const answering = last.call.timing.totalMs ?? 0;
    const longer = rules.longLifetime && rules.longLifetime.ms > lifetimeMs ? rules.longLifetime : undefined;
    return {
      title: "Cache expired",
      what:
        `${duration(startedAt - last.call.startedAt)} passed since request ${last.number} began` +
        `${answering > LONG_ANSWER_MS ? `, ${duration(answering)} of it spent answering` : ""}, ` +
        `and the entry ${rules.punctual ? "lives" : "may be gone after"} ${duration(lifetimeMs)}.`,
      fix: longer
        ? `If such pauses are common, ${longLifetimeAdvice(longer)} for the ${longer.name} lifetime.`
        : "Nothing in the request can prevent it; shorten the pause, or expect one miss after each.",
    };
  },
});

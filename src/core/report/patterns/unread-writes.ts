import { sum, sumKnown } from "../../common/lists.ts";
import { count, dollars, percent, plural } from "../../common/words.ts";
import type { Turn } from "../../relate/turn.ts";
import { expiryOf } from "../../simulate/simulate.ts";
import type { Judged } from "../rows.ts";
import { type Pattern, patternFinding } from "./pattern.ts";

/** Any session leaves a write unread now and then. It takes several, with a fair share of all writes. */
const MIN_SHARE = 0.25;
const MIN_REQUESTS = 2;
/** A short write counts as read once this share of it is. */
const LEAST_READ = 0.5;

export const unreadWrites: Pattern = (session) => {
  const last = session.at(-1)?.turn.call;
  const readFrom = new Map<Turn | null, number>();
  const followed = new Set<Turn | null>();
  for (const { turn, outcome } of session) {
    if (turn.call.failed) continue;
    followed.add(turn.parent);
    // Where a reader's usage is not known, it may have read everything.
    const read = turn.usage?.read ?? Number.POSITIVE_INFINITY;
    for (const source of [turn.parent, ...outcome.met.map(({ by }) => by.turn)])
      readFrom.set(source, Math.max(readFrom.get(source) ?? 0, read));
  }
  // A write that nothing has followed yet is only wasted once it has expired.
  const isSettled = ({ turn, outcome: { left } }: Judged) =>
    followed.has(turn) || !left || (last && last.startedAt > expiryOf(left));
  const isUnread = ({ usage, call }: Turn, read: number) =>
    usage?.write && read - usage.read <= Math.min(usage.write * LEAST_READ, call.rules.shortfall);
  const members = session.filter(
    (judged) => isSettled(judged) && isUnread(judged.turn, readFrom.get(judged.turn) ?? 0),
  );

  const written = (list: typeof session) => sum(list, ({ turn }) => turn.usage?.write ?? 0);
  const share = written(members) / written(session);
  if (members.length < MIN_REQUESTS || share < MIN_SHARE) return [];
  const surcharge = sumKnown(
    members,
    ({ turn, bill: { prices } }) => prices && (turn.usage?.write ?? 0) * (prices.write - prices.uncached),
  );
  return [
    patternFinding("unread-writes", members, {
      title: "Writes that are never read",
      what: `${plural(members.length, "request")} wrote ${count(written(members))} tokens, ${percent(share)} of all writes, that no later request read${surcharge ? `, at a surcharge of ${dollars(surcharge)}` : ""}.`,
      fix: "Deal with the misses that follow these writes; where a prompt is never sent again, leave its breakpoint out.",
    }),
  ];
};

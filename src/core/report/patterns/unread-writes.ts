import { sum, sumKnown } from "../../common/lists.ts";
import { count, dollars, percent, plural } from "../../common/words.ts";
import { isExpired } from "../../simulate/model.ts";
import type { Step } from "../../step.ts";
import { type Pattern, patternFinding } from "./pattern.ts";

const MIN_SHARE = 0.25;
const MIN_REQUESTS = 2;

export const unreadWrites: Pattern = (session) => {
  const last = session.at(-1)?.step.call;
  const readFrom = new Map<Step | null, number>();
  const followed = new Set<Step | null>();
  for (const { step } of session) {
    if (step.call.failed) continue;
    followed.add(step.parent);
    // Where a reader's usage is not known, it may have read everything.
    const read = step.usage?.read ?? Number.POSITIVE_INFINITY;
    for (const source of [step.parent, ...step.held.map(({ by }) => by)])
      readFrom.set(source, Math.max(readFrom.get(source) ?? 0, read));
  }
  // A write that nothing has followed yet is only wasted once it has expired.
  const isSettled = (step: Step) =>
    followed.has(step) || (last && step.stored.every((entry) => isExpired(entry, last)));
  const isUnread = ({ usage, call }: Step, read: number) =>
    usage?.write && read - usage.read <= Math.min(usage.write / 2, call.rules.shortfall);
  const members = session.filter(({ step }) => isSettled(step) && isUnread(step, readFrom.get(step) ?? 0));

  const written = (list: typeof session) => sum(list, ({ step }) => step.usage?.write ?? 0);
  const share = written(members) / written(session);
  if (members.length < MIN_REQUESTS || share < MIN_SHARE) return [];
  const surcharge = sumKnown(
    members,
    ({ step, bill: { prices } }) => prices && (step.usage?.write ?? 0) * (prices.write - prices.uncached),
  );
  return [
    patternFinding("unread-writes", members, {
      title: "Writes that are never read",
      what: `${plural(members.length, "request")} wrote ${count(written(members))} tokens, ${percent(share)} of all writes, that no later request read${surcharge ? `, at a surcharge of ${dollars(surcharge)}` : ""}.`,
      fix: "Deal with the misses that follow these writes; where a prompt is never sent again, leave its breakpoint out.",
    }),
  ];
};

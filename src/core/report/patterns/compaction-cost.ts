import { sum } from "../../common/lists.ts";
import { dollars, plural } from "../../common/words.ts";
import type { Judged } from "../rows.ts";
import { measuredThreads, type Pattern, patternFinding } from "./pattern.ts";

/** What one compaction cost, what it saves on each later turn, and how many turns it had. */
function balanceOf(judged: Judged, turns: number) {
  const { turn, bill, row } = judged;
  const { prices } = bill;
  if (!prices || !turn.usage || !turn.parent) return [];
  const fresh = turn.tokens.total - turn.repeated;
  // The summary is generated once and written once; the rest of what is new would have come anyway.
  const summary = Math.max(0, fresh - (turn.parent.tokens.total - turn.parent.repeated));
  const cost = (row.wastedUsd ?? 0) + summary * (prices.output + (turn.usage.write ? prices.write : prices.uncached));
  const perTurn = (turn.dropped - summary) * prices.read;
  return perTurn > 0 && cost > 0 ? { judged, cost, perTurn, turns } : [];
}

export const compactionCost: Pattern = (session) => {
  const balances = measuredThreads(session).flatMap((thread) => {
    const places = thread.flatMap(({ turn }, i) => (turn.compacted ? i : []));
    return thread.flatMap((judged, i) =>
      judged.turn.compacted ? balanceOf(judged, (places.find((place) => place > i) ?? thread.length) - i) : [],
    );
  });
  const [first] = balances;
  if (!first) return [];
  const members = balances.map(({ judged }) => judged);
  const payback = plural(
    Math.ceil(sum(balances, ({ cost }) => cost) / sum(balances, ({ perTurn }) => perTurn)),
    "turn",
  );
  const loss = sum(balances, ({ cost, perTurn, turns }) => cost - perTurn * turns);
  if (balances.length > 1 && loss > 0) {
    const spacing = plural(Math.round(sum(balances, ({ turns }) => turns) / balances.length), "turn");
    return [
      patternFinding("compaction-cost", members, {
        kind: "fix",
        title: "Compaction too frequent",
        what: `${balances.length} compactions cost about ${dollars(loss)} more than they saved: each needs ${payback} to pay back and had ${spacing}.`,
        fix: "Raise the threshold for compaction, so that it runs rarely and removes more.",
        recoverableUsd: loss,
      }),
    ];
  }
  if (balances.length > 1) return [];
  return [
    patternFinding("compaction-cost", members, {
      title: `Compaction pays back in ${payback}`,
      what: `The compaction at request ${first.judged.row.number} cost about ${dollars(first.cost)} and saves ${dollars(first.perTurn)} a turn; ${plural(first.turns, "turn")} followed.`,
      fix: `Compact only when at least ${payback} are still to come, or when the context is full.`,
    }),
  ];
};

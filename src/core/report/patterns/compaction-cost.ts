import { sum, sumKnown } from "../../common/lists.ts";
import { dollars, plural } from "../../common/words.ts";
import type { Judged } from "../rows.ts";
import { measuredThreads, type Pattern, patternFinding } from "./pattern.ts";

/** An instruction says what it wants within this many characters. */
const OPENING = 200;

/** A side call, or the conversation's own request with a last message that asks for one. */
function asksForSummary({ turn: { task, prompt } }: Judged): boolean {
  const last = prompt.blocks.at(-1);
  return task === "summary" || (last?.kind !== "result" && /summar|compact/i.test(last?.text.slice(0, OPENING) ?? ""));
}

/** What one compaction cost, what it saves on each later turn, and how many turns it had. */
function balanceOf(judged: Judged, turns: number, session: Judged[]) {
  const { turn, bill, row } = judged;
  const { prices } = bill;
  if (!prices || !turn.usage || !turn.parent) return [];
  const fresh = turn.tokens.total - turn.repeated;
  // The summary is generated once and written once; the rest of what is new would have come anyway.
  const summary = Math.max(0, fresh - (turn.parent.tokens.total - turn.parent.repeated));
  const calls = session.slice(turn.parent.number - 1, turn.number - 1).filter(asksForSummary);
  const generated = sumKnown(calls, (call) => call.row.cost?.usd);
  const cost =
    (row.wastedUsd ?? 0) +
    (generated ?? summary * prices.output) +
    summary * (turn.usage.write ? prices.write : prices.uncached);
  const perTurn = (turn.dropped - summary) * prices.read;
  return perTurn > 0 && cost > 0 ? { judged, cost, perTurn, turns, isWhole: generated !== null } : [];
}

export const compactionCost: Pattern = (session) => {
  const balances = measuredThreads(session).flatMap((thread) => {
    const places = thread.flatMap(({ turn }, i) => (turn.compacted ? i : []));
    return thread.flatMap((judged, i) =>
      judged.turn.compacted ? balanceOf(judged, (places.find((place) => place > i) ?? thread.length) - i, session) : [],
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
      what: `The compaction at request ${first.judged.row.number} cost ${first.isWhole ? "about" : "at least"} ${dollars(first.cost)}${first.isWhole ? " with its summary call," : ""} and saves ${dollars(first.perTurn)} a turn; the session has ${plural(first.turns, "turn")} from there on.`,
      fix:
        loss > 0 || !first.isWhole
          ? `Compact only when the context is full, or with at least ${payback} still to come.`
          : "None is needed: it has paid for itself.",
    }),
  ];
};

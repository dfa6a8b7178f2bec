import { groupBy, sumKnown } from "../common/lists.ts";
import { dollars } from "../common/words.ts";
import type { Quoting } from "../contract/quote.ts";
import type { Finding } from "../contract/report.ts";
import type { Fault, Remedy } from "../explain/cause.ts";
import { PATTERNS } from "./patterns/patterns.ts";
import { explanationText, placeText } from "./quoting.ts";
import { type Affected, addBreakpoints, changeLifetime, keepHistory, keepPrefix, type Saving } from "./replay.ts";
import type { Judged } from "./rows.ts";

const KINDS: Finding["kind"][] = ["fix", "pattern", "unavoidable"];

/** Fixes that have a price of their own. */
const TRADES: Partial<Record<Remedy, string>> = {
  "longer-lifetime": "the longer lifetime",
  "keep-history": "keeping that history",
};

export function findingsOf(session: Judged[], quoting: Quoting): Finding[] {
  const sightings = session.flatMap((judged) => judged.step.faults.map((fault) => ({ judged, fault })));
  const faults = [...groupBy(sightings, ({ fault }) => [fault.id, fault.subject ?? []].flat().join(":"))].map(
    ([key, seen]) =>
      findingOf(
        key,
        seen[0].fault,
        seen.map(({ judged }) => judged),
        new Map(seen.map(({ judged, fault }) => [judged.step, fault])),
        session,
        quoting,
      ),
  );
  const worth = ({ recoverableUsd }: Finding) => recoverableUsd ?? 0;
  const size = ({ recoverableTokens, lostTokens }: Finding) => recoverableTokens ?? lostTokens ?? 0;
  return [...faults, ...PATTERNS.flatMap((find) => find(session, quoting))].sort(
    (a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || worth(b) - worth(a) || size(b) - size(a),
  );
}

function findingOf(
  key: string,
  first: Fault,
  members: Judged[],
  affected: Affected,
  session: Judged[],
  quoting: Quoting,
): Finding {
  const measured = members.filter(({ row }) => row.verdict === "miss");
  const saving = measured.length ? savingOf(first, members, affected, session) : null;
  // Each lost token belongs to the first cause of its request.
  const own = (amount: (judged: Judged) => number | null) =>
    sumKnown(measured, (judged) =>
      judged.step.faults[0] === affected.get(judged.step) || amount(judged) === null ? amount(judged) : 0,
    );
  const reasonToLeave = reasonToLeaveOf(first, measured, saving);
  const worth = reasonToLeave ? null : saving;
  return {
    key,
    cause: first.id,
    kind: first.remedy === "none" || reasonToLeave ? "unavoidable" : "fix",
    ...explanationText(first, quoting),
    fix: reasonToLeave ?? first.fix + (saving?.tokens === 0 ? alsoNeeded(measured, first) : ""),
    entries: members.map(({ row }) => row.entry),
    ids: members.map(({ row }) => row.id),
    predicted: members.every(({ row }) => row.verdict === "unknown"),
    lostTokens: own(({ row }) => row.lostTokens),
    wastedUsd: own(({ row }) => row.wastedUsd),
    recoverableTokens: worth && Math.round(worth.tokens),
    recoverableUsd: worth?.usd ?? null,
    ...(first.example && { example: { id: first.example.id, ...placeText(first.example, quoting) } }),
  };
}

/** Why a fault that has a fix is better left alone in this session, if it is. */
function reasonToLeaveOf(
  { remedy, harmlessOnce }: Fault,
  measured: Judged[],
  saving: Saving | null,
): string | undefined {
  if (harmlessOnce && measured.length === 1) return "Leave it as it is: one rewritten question costs this much once.";
  // A fault that is always hidden behind another recovers nothing alone, which says nothing against fixing it.
  if (!saving || !measured.some(({ step }) => step.faults.length === 1)) return undefined;
  if (remedy === "longer-lifetime" && !saving.tokens)
    return "No lifetime on offer spans such a pause; expect one miss after each.";
  const trade = TRADES[remedy];
  const loss = -(saving.usd ?? 0);
  return trade && loss > 0
    ? `Leave it as it is: in this session ${trade} would cost ${dollars(loss)} more than it saves.`
    : undefined;
}

/** Says which other faults keep a fix from recovering anything alone. */
function alsoNeeded(measured: Judged[], { id }: Fault): string {
  const others = measured.flatMap(({ step }) => step.faults).filter((fault) => fault.id !== id);
  const titles = [...new Set(others.map(({ title }) => title))].slice(0, 3);
  return titles.length ? ` Alone this recovers nothing, since the same requests also have: ${titles.join("; ")}.` : "";
}

function savingOf({ remedy }: Fault, members: Judged[], affected: Affected, session: Judged[]): Saving | null {
  switch (remedy) {
    case "keep-prefix":
      return keepPrefix(members, affected);
    case "keep-history":
      return keepHistory(session, affected);
    case "add-breakpoints":
      return addBreakpoints(session, affected);
    case "longer-lifetime": {
      // The lifetime is set in code, so it changes for every request to the model.
      const models = new Set(members.map(({ row }) => row.model));
      return changeLifetime(
        session.filter(({ row }) => models.has(row.model)),
        "long",
      );
    }
    case "none":
      return null;
  }
}

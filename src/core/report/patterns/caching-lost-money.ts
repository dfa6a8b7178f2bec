import { sum } from "../../common/lists.ts";
import { dollars } from "../../common/words.ts";
import { type Pattern, patternFinding } from "./pattern.ts";

/** A first write always costs before it can pay. */
const MIN_WRITES = 3;

export const cachingLostMoney: Pattern = (session) => {
  const saved = sum(session, ({ row }) => row.cost?.savedUsd ?? 0);
  const losing = session.filter(({ row }) => (row.cost?.savedUsd ?? 0) < 0);
  if (saved >= 0 || losing.length < MIN_WRITES) return [];
  return [
    patternFinding("caching-lost-money", losing, {
      title: "Caching cost more than it saved",
      what: `Writes cost more than reads saved: with no caching the session would have been ${dollars(-saved)} cheaper.`,
      fix: "Deal with the misses, so that writes are read; if these prompts do not repeat, turn caching off for them.",
    }),
  ];
};

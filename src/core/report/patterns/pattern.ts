import { groupBy } from "../../common/lists.ts";
import type { Quoting } from "../../contract/quote.ts";
import type { Explanation, Finding, PatternId } from "../../contract/report.ts";
import type { Judged } from "../rows.ts";

/** Looks at a whole session, and finds something only when the figures support it. */
export type Pattern = (session: Judged[], quoting: Quoting) => Finding[];

/** A pattern owns no lost tokens: those belong to the causes. */
export const patternFinding = (
  cause: PatternId,
  members: Judged[],
  words: Explanation & Partial<Finding>,
): Finding => ({
  key: cause,
  cause,
  kind: "pattern",
  entries: members.map(({ row }) => row.entry),
  ids: members.map(({ row }) => row.id),
  predicted: false,
  lostTokens: null,
  wastedUsd: null,
  recoverableTokens: null,
  recoverableUsd: null,
  ...words,
});

/** The requests of each thread whose cache usage is known. */
export const measuredThreads = (session: Judged[]): Judged[][] => [
  ...groupBy(
    session.filter(({ turn }) => turn.usage),
    ({ thread }) => thread,
  ).values(),
];

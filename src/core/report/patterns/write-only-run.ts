import { sum } from "../../common/lists.ts";
import { count } from "../../common/words.ts";
import type { Judged } from "../rows.ts";
import { measuredThreads, type Pattern, patternFinding } from "./pattern.ts";

/** A first request only writes, and so does one after a pause. */
const MIN_RUN = 3;

export const writeOnlyRun: Pattern = (session) => {
  const runs: Judged[][] = [];
  for (const thread of measuredThreads(session)) {
    runs.push([]);
    for (const judged of thread) {
      const { usage } = judged.turn;
      if (usage && usage.read === 0 && usage.write > usage.uncached) runs.at(-1)?.push(judged);
      else if (runs.at(-1)?.length) runs.push([]);
    }
  }
  const long = runs.filter((run) => run.length >= MIN_RUN).sort((a, b) => b.length - a.length);
  const [longest] = long;
  if (!longest) return [];
  return [
    patternFinding("write-only-run", long.flat(), {
      title: "Writing without reading",
      what: `${longest.length} requests in a row, from request ${longest[0]?.row.number}, wrote ${count(sum(longest, ({ row }) => row.usage?.write ?? 0))} tokens and read none.`,
      fix: "Start with the cause of the second request in the run: one fault is repeating on every turn.",
    }),
  ];
};

import type { Entry } from "../../capture/entry.ts";
import { contradicts, type Logged, mayHaveAnswered, sameRequest, startOf } from "./evidence.ts";
import type { PageCall } from "./page-call.ts";

/** The page's call that made this entry's request. Like requests are told apart by their answers, then by their times. */
export function findByRequest<T extends { page: PageCall }>(
  entry: Entry,
  calls: T[],
  isLastChance: (page: PageCall) => boolean,
): T | undefined {
  const distance = ({ page }: T) => Math.abs(startOf(entry) - (page.request?.at ?? 0));
  const same = calls.filter(({ page }) => sameRequest(page, entry)).sort((a, b) => distance(a) - distance(b));
  // A service worker may have changed the answer, so a difference in it is no veto.
  return same.find(({ page }) => !contradicts(page, entry)) ?? same.find(({ page }) => isLastChance(page));
}

/**
 * Gives a response to an entry only when that is the one entry that it can belong to. Each response's own entry must
 * be among the entries. One pair can settle another, by taking its entry out of the running.
 */
export function pairByResponse<A extends { page: PageCall }, E extends { logged: Logged }>(
  answers: A[],
  entries: E[],
): [A, E][] {
  const options = new Map(
    answers.map((answer) => [answer, entries.filter(({ logged }) => mayHaveAnswered(logged, answer.page))]),
  );
  const pairs: [A, E][] = [];
  for (;;) {
    const sure = [...options].flatMap(([answer, [entry, second]]): [A, E][] =>
      entry && !second ? [[answer, entry]] : [],
    );
    const pair = sure.find(([answer, entry]) => !sure.some(([rival, wanted]) => rival !== answer && wanted === entry));
    if (!pair) return pairs;
    pairs.push(pair);
    options.delete(pair[0]);
    for (const [answer, fits] of options) {
      options.set(
        answer,
        fits.filter((entry) => entry !== pair[1]),
      );
    }
  }
}

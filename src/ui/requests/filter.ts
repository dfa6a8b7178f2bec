import { CAVEATS } from "../../core/contract/caveats.ts";
import type { RequestReport } from "../../core/contract/report.ts";
import { VERDICTS, verdictText } from "../../core/present/wording.ts";

type Test = (row: RequestReport) => boolean;

/** What each key looks at. `is:` and `thread:` match whole values, so that `thread:A` leaves out AA. */
const KEYS = new Map<string, { whole?: true; values: (row: RequestReport) => string[] }>([
  [
    "is",
    {
      whole: true,
      values: (row) => [
        row.verdict,
        row.source,
        ...row.caveats.map((caveat) => (CAVEATS[caveat].label === "Incomplete" ? "incomplete" : caveat)),
      ],
    },
  ],
  ["cause", { values: (row) => row.causes.flatMap((cause) => [cause.id, cause.title]) }],
  ["model", { values: (row) => (row.model === null ? [] : [row.model]) }],
  ["thread", { whole: true, values: (row) => [row.thread] }],
  ["host", { values: (row) => [row.host] }],
]);

const texts = new WeakMap<RequestReport, string>();

function textOf(row: RequestReport): string {
  let text = texts.get(row);
  if (text === undefined) {
    const causes = row.causes.flatMap(({ id, title, what, quote }) => [id, title, what, quote]);
    const caveats = row.caveats.map((caveat) => CAVEATS[caveat].label);
    text = [
      row.model,
      row.host,
      row.api,
      VERDICTS[row.verdict],
      verdictText(row),
      row.change?.pointer,
      ...causes,
      ...caveats,
    ]
      .join("\n")
      .toLowerCase();
    texts.set(row, text);
  }
  return text;
}

/** The rows that pass every term: text, "a phrase", /pattern/ or key:value, each negated by a leading minus. */
export function matching(rows: RequestReport[], filter: string): RequestReport[] {
  const tests = (filter.match(/-?\/(?:[^/\\]|\\.)+\/(?!\S)|(?:[^\s"]|"[^"]*"?)+/g) ?? []).flatMap((term): Test[] => {
    const negated = term.startsWith("-");
    const test = testOf(negated ? term.slice(1) : term);
    return test ? [negated ? (row) => !test(row) : test] : [];
  });
  return tests.length ? rows.filter((row) => tests.every((test) => test(row))) : rows;
}

/** Null for a term that is still being typed, which should hide nothing. */
function testOf(term: string): Test | null {
  const pattern = patternOf(term);
  if (pattern) return (row) => pattern.test(textOf(row));
  const text = term.replaceAll('"', "").toLowerCase();
  const [, name = "", wanted = ""] = /^(\w+):(.*)$/s.exec(text) ?? [];
  const key = KEYS.get(name);
  if (!key) return text ? (row) => textOf(row).includes(text) : null;
  if (!wanted) return null;
  return (row) =>
    key
      .values(row)
      .some((value) => (key.whole ? value.toLowerCase() === wanted : value.toLowerCase().includes(wanted)));
}

function patternOf(term: string): RegExp | null {
  try {
    return /^\/.+\/$/.test(term) ? new RegExp(term.slice(1, -1), "im") : null;
  } catch {
    // A pattern that is still being typed is searched for as text.
    return null;
  }
}

/** Ways to finish the last term of a filter, from the values that the session holds. */
export function completions(rows: RequestReport[], filter: string): string[] {
  const [, head = "", last = ""] = /^((?:.*\s)?-?)(.*)$/s.exec(filter) ?? [];
  const name = last.split(":")[0] ?? "";
  const key = last.includes(":") && KEYS.get(name);
  const terms = key
    ? [...new Set(rows.flatMap(key.values))].filter((value) => !/\s/.test(value)).map((value) => `${name}:${value}`)
    : [...KEYS.keys()].map((key) => `${key}:`);
  return terms
    .filter((term) => term.toLowerCase().startsWith(last.toLowerCase()) && term !== last)
    .slice(0, 20)
    .map((term) => head + term);
}

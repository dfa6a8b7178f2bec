import { getOrAdd, sum } from "../../core/common/lists.ts";
import { utf8Length } from "../../core/common/measure.ts";
import type { ChangedText } from "../../ui/source/sources.ts";
import { type FixedText, fixedTextOf, type Insertion } from "./insertions.ts";
import type { SourceFile } from "./source-file.ts";

/** Fixed text of this many bytes, such as "Current time:", is not in a prompt and a file by chance. */
const TELLING = 12;
/** The change may lie this far inside a value on its line, as the seconds do in a date. */
const LONGEST_VALUE = 80;

interface Match {
  file: SourceFile;
  offset: number;
  /** Characters between the fixed text and the change. */
  distance: number;
  /** Bytes of the fixed text on both sides. */
  beside: number;
}

const known = new WeakMap<SourceFile, FixedText>();
const fixedText = (file: SourceFile) => getOrAdd(known, file, () => fixedTextOf(file));

/** Where a file puts the changed value into its text. Null if there is no such place, and "unsure" if there may be another. */
export function findInsertion(files: SourceFile[], changed: ChangedText): Match | "unsure" | null {
  const matches = files.flatMap((file) =>
    fixedText(file).insertions.flatMap((insertion) => {
      const fit = fitOf(insertion, changed, files);
      return fit ? { file, offset: insertion.offset, ...fit } : [];
    }),
  );
  if (!matches.length) return null;

  const nearest = matches.reduce((least, { distance }) => Math.min(least, distance), Number.POSITIVE_INFINITY);
  const prompt = Object.values(changed).join("\n");
  const [best, next] = matches
    .filter(({ distance }) => distance === nearest)
    .map((match) => ({ ...match, evidence: match.beside + sharedBytes(match.file, prompt) }))
    .sort((a, b) => b.evidence - a.evidence);
  const isAlone = best && (!next || best.evidence - next.evidence >= TELLING || isSameLine(best, next));
  return isAlone && best.evidence >= TELLING ? best : "unsure";
}

/** Two values side by side, as in `${date} ${time}`, lead to one line. */
const isSameLine = (a: Match, b: Match) =>
  a.file === b.file && a.file.positionOf(a.offset).line === b.file.positionOf(b.offset).line;

/** How much more of the prompt a file holds. */
const sharedBytes = (file: SourceFile, prompt: string) =>
  sum(fixedText(file).lines, (line) => (utf8Length(line) >= TELLING && prompt.includes(line) ? utf8Length(line) : 0));

function fitOf(
  { before, after }: Insertion,
  { lead, removed, added, trail }: ChangedText,
  files: SourceFile[],
): Pick<Match, "distance" | "beside"> | undefined {
  // The change may be the whole of a note that comes and goes, with its fixed text.
  const opens = (words: string) => !!words && [removed, added].some((text) => text.trimStart().startsWith(words));
  const opening = [before, after].find((words) => utf8Length(words) >= TELLING && opens(words));
  if (opening) return { distance: 0, beside: utf8Length(opening) };

  const start = before ? lead.lastIndexOf(before) : -1;
  const end = after ? trail.indexOf(after) : -1;
  const left = start < 0 || splitsWord(lead, start) ? undefined : lead.slice(start + before.length);
  const right = end < 0 || splitsWord(trail, end + after.length) ? undefined : trail.slice(0, end);
  // The value ended before the change.
  if (after && left?.includes(after)) return undefined;

  const isEnclosed = left !== undefined && right !== undefined;
  const isUnderHeading = left !== undefined && /^\s*\n/.test(left) && utf8Length(before) >= TELLING;
  const gaps = [left?.trimStart() ?? [], before ? [] : (right?.trimEnd() ?? [])].flat();
  const gap = gaps.find((one) => isOnLine(one) || ((isEnclosed || isUnderHeading) && !holdsFixedText(one, files)));
  if (gap === undefined) return undefined;
  return {
    distance: gap.length,
    beside: utf8Length((left === undefined ? "" : before) + (right === undefined ? "" : after)),
  };
}

const splitsWord = (text: string, at: number) => at > 0 && /^\w\w$/.test(text.slice(at - 1, at + 1));

const isOnLine = (gap: string) => gap.length <= LONGEST_VALUE && !gap.includes("\n");

/** Then the value was a constant, and the change was added to it somewhere else. */
const holdsFixedText = (gap: string, files: SourceFile[]) =>
  gap
    .split("\n")
    .some((line) => utf8Length(line) >= TELLING && files.some((file) => fixedText(file).lines.has(line.trim())));

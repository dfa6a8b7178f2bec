import { nth, range } from "../../common/lists.ts";
import { lastQuestionOf, lastTurnOf, type Prompt, rangeOf, SECTIONS, type Section } from "../../read/prompt/prompt.ts";
import { type Alignment, type Edit, TINY_WEIGHT } from "./alignment.ts";
import { markBranch, markTravellingText } from "./branch.ts";
import { longestInOrder, type Match, matchEqual } from "./match.ts";
import { pairEdited } from "./pair.ts";
import { sharedLength } from "./similarity.ts";

/** Lines a prompt up with its parent's, section by section: equal blocks first, then the gaps between them. */
export function align(before: Prompt, after: Prompt): Alignment {
  const turnsOf = (prompt: Prompt) => ({ last: lastTurnOf(prompt), question: lastQuestionOf(prompt) });
  const source = new Int32Array(after.blocks.length).fill(-1);
  const alignment: Alignment = { before, after, source, edits: [], turns: [turnsOf(before), turnsOf(after)] };
  for (const section of SECTIONS) alignSection(alignment, section);
  pairAcrossSections(alignment);

  const isAppended = ({ type, before: place, twin }: Edit) =>
    type === "added" && place === before.blocks.length && (twin === undefined || twin >= alignment.turns[0].last);
  alignment.edits = alignment.edits.filter((edit) => !isAppended(edit)).slice();
  markBranch(alignment);
  markTravellingText(alignment);
  return alignment;
}

/** A system message that stood at the start, and now stands among the turns, has moved. */
function pairAcrossSections({ before, after, edits, source }: Alignment): void {
  const left = edits.filter(
    ({ type, section, twin }) => type === "removed" && section === "system" && twin === undefined,
  );
  for (const edit of left) {
    const { id } = nth(before.blocks, edit.before);
    const arrival = edits.find(
      (other) => other.type === "added" && other.twin === undefined && after.blocks[other.after]?.id === id,
    );
    if (!arrival) continue;
    Object.assign(edit, { twin: arrival.after, kept: 1 });
    arrival.twin = edit.before;
    source[arrival.after] = edit.before;
  }
}

function alignSection(alignment: Alignment, section: Section): void {
  const { before, after, source } = alignment;
  let [from, to] = rangeOf(before, section);
  let [start, end] = rangeOf(after, section);
  while (from < to && start < end && nth(before.blocks, from).id === nth(after.blocks, start).id)
    source[start++] = from++;
  if (from === to && start === end) return;

  const matches = matchEqual(before.blocks, [from, to], after.blocks, [start, end]);
  const isTravelling = travelTest(alignment, matches);
  const inOrder = longestInOrder(matches.filter((match) => !isTravelling(match)));
  const settled = new Set(inOrder);
  const lastInOrder = inOrder.at(-1)?.[1] ?? start - 1;
  // A short block that comes again among the new ones was said twice, and did not move.
  const isSaidTwice = ([, at]: Match) =>
    section !== "tools" && at > lastInOrder && nth(after.blocks, at).weight < TINY_WEIGHT;
  const movedTo = new Map(matches.filter((match) => !settled.has(match) && !isSaidTwice(match)));
  for (const [place, at] of [...inOrder, ...movedTo]) source[at] = place;

  for (const next of [...inOrder, [to, end] satisfies Match]) {
    if (from < next[0] || start < next[1]) addGap(alignment, section, [from, start], next, movedTo);
    [from, start] = [next[0] + 1, next[1] + 1];
  }
}

/** Adds the edits that lie between two matches. */
function addGap(
  alignment: Alignment,
  section: Section,
  [from, start]: Match,
  [to, end]: Match,
  movedTo: Map<number, number>,
): void {
  const { before, after, source, edits, turns } = alignment;
  const endsSection = to === rangeOf(before, section)[1];
  const pairs = pairEdited({
    before: before.blocks,
    after: after.blocks,
    removed: range(from, to).filter((place) => !movedTo.has(place)),
    added: range(start, end).filter((at) => source[at] === -1),
    enclosed: !endsSection || section === "system",
    lastTurn: section === "messages" ? turns[0].last : Number.POSITIVE_INFINITY,
  });

  const gap = (edits.at(-1)?.gap ?? -1) + 1;
  const add = (type: Edit["type"], kept: number, twin?: number) =>
    edits.push({ type, section, before: from, after: start, gap, twin, kept, branch: false });
  const addUnpaired = ([place, at]: Match) => {
    for (; from < place; from++) add("removed", movedTo.has(from) ? 1 : 0, movedTo.get(from));
    for (; start < at; start++) add("added", 0, source[start] === -1 ? undefined : source[start]);
  };
  for (const pair of pairs) {
    addUnpaired(pair);
    const old = nth(before.blocks, from);
    add("edited", sharedLength(old, nth(after.blocks, start)) / old.text.length);
    [from, start] = [from + 1, start + 1];
  }
  // What a cut body lacks at the end of a section may only be missing from the capture.
  if (!endsSection || !(before.body.flaw || after.body.flaw)) addUnpaired([to, end]);
}

/** A block travels when it leaves the parent's last turn for the new last turn, past the answer in between. */
function travelTest({ before, after, source, turns }: Alignment, matches: Match[]): (match: Match) => boolean {
  const [from, to] = [turns[0].last, turns[1].last];
  const repeats = (test: (match: Match) => boolean) =>
    matches.some(test) || source.some((place, at) => place >= 0 && test([place, at]));
  const answered = () =>
    to > after.systemEnd &&
    !repeats(([, at]) => at === to - 1) &&
    (from === before.systemEnd || repeats(([place]) => place === from - 1));
  return ([place, at]) => place >= from && at >= to && answered();
}

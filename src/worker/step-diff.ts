import { diffArrays } from "diff";
import { ChunkTable } from "../capture/chunks.ts";
import { type Json, parseJson, spell } from "../core/common/json/editable.ts";
import { nth } from "../core/common/lists.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import type { StepPreview } from "../core/contract/views.ts";
import { pointer } from "../core/read/body/body.ts";
import { spansOf } from "../core/relate/compare/spans.ts";
import { fixedExchanges } from "../export/fixed.ts";
import type { JsonPart, StepDiff } from "../ui/host.ts";

/** Past this, matching the items of two lists takes longer than a user would wait, and they are compared in order. */
const MAX_EDITS = 1000;
/** Items of a list that start alike for this long are taken for one item that was changed. */
const OPENING = 160;

export function diffOfStep({ number, before, after }: StepPreview, sent: Exchange): StepDiff {
  const [was, is] = [...fixedExchanges([before, after], () => sent)].map(({ requestHeaders }) =>
    JSON.stringify(requestHeaders),
  ) as [string, string];
  const headers = was === is ? [] : diffJson(was, is, "headers");
  return { number, parts: [...headers, ...diffJson(before.body, after.body)] };
}

/** A value in its place in the indented text. */
interface Item {
  path: (string | number)[];
  value: Json;
  /** What stands before it on its line, and after it. */
  lead: string;
  comma: string;
  /** With its lead. */
  text: string;
}

/** Compares by structure, since a diff of lines pairs the braces of unrelated messages. */
export function diffJson(before: string, after: string, name = ""): JsonPart[] {
  const parts: JsonPart[] = [];
  // Long texts are compared by the chunks that they share.
  const chunks = new ChunkTable();

  function keep(text: string): void {
    const last = parts.at(-1);
    if (last && "same" in last) last.same += `\n${text}`;
    else parts.push({ same: text });
  }

  function replace(removed: Item[], added: Item[]): void {
    const [before, after] = [linesOf(removed), linesOf(added)];
    const isEdit = removed.length === 1 && added.length === 1;
    parts.push({
      place: name + pointer(nth([...added, ...removed], 0).path),
      before,
      after,
      spans: isEdit ? spansOf(chunks.ropeOf(inLines(before)), chunks.ropeOf(inLines(after))) : [],
    });
  }

  function compare(was: Item, is: Item): void {
    if (was.text === is.text) {
      keep(is.text + is.comma);
      return;
    }
    const [old, now] = [itemsOf(was), itemsOf(is)];
    const opening = (item: Item) => item.text.slice(0, item.lead.length + 1);
    if (!old.length || !now.length || opening(was) !== opening(is)) replace([{ ...was, comma: is.comma }], [is]);
    else {
      keep(opening(is));
      align(old, now, Array.isArray(is.value) ? [byText, byOpening] : [byText, byKey]);
      keep(is.text.slice(is.text.lastIndexOf("\n") + 1) + is.comma);
    }
  }

  /** Pairs items by the first of these likenesses, and those that it leaves over by the next. */
  function align(old: Item[], now: Item[], [likeness, ...looser]: Likeness[]): void {
    const pair = (a: Item[], b: Item[]) => {
      for (const [index, item] of a.entries()) compare(item, nth(b, index));
    };
    if (!old.length && !now.length) return;
    if (!likeness) {
      (old.length === now.length ? pair : replace)(old, now);
      return;
    }
    const runs = diffArrays(old.map(likeness), now.map(likeness), { maxEditLength: MAX_EDITS }) ?? [];
    let [oldDone, nowDone, oldAt, nowAt] = [0, 0, 0, 0];
    for (const { count, added, removed } of runs) {
      if (!added && !removed) {
        align(old.slice(oldDone, oldAt), now.slice(nowDone, nowAt), looser);
        [oldDone, nowDone] = [oldAt + count, nowAt + count];
        pair(old.slice(oldAt, oldDone), now.slice(nowAt, nowDone));
      }
      if (!added) oldAt += count;
      if (!removed) nowAt += count;
    }
    align(old.slice(oldDone), now.slice(nowDone), looser);
  }

  compare(itemOf([], parseJson(before), "", ""), itemOf([], parseJson(after), "", ""));
  return parts;
}

type Likeness = (item: Item) => string;

const byText: Likeness = ({ text }) => text;
const byKey: Likeness = ({ lead }) => lead;
const byOpening: Likeness = ({ text }) => text.slice(0, OPENING);

/** Makes each escaped line feed a real one of the same length, so that no span takes its `n` for part of a word. */
const inLines = (json: string) => json.replace(/\\./g, (pair) => (pair === "\\n" ? " \n" : pair));

const linesOf = (items: Item[]) => items.map(({ text, comma }) => text + comma).join("\n");

function itemOf(path: Item["path"], value: Json, label: string, comma: string): Item {
  const margin = "  ".repeat(path.length);
  return { path, value, lead: margin + label, comma, text: margin + label + spell(value, margin) };
}

function itemsOf({ path, value }: Item): Item[] {
  const entries = Array.isArray(value) || value instanceof Map ? [...value.entries()] : [];
  return entries.map(([key, item], index) =>
    itemOf(
      [...path, key],
      item,
      typeof key === "string" ? `${spell(key)}: ` : "",
      index < entries.length - 1 ? "," : "",
    ),
  );
}

import type { Fields, Json } from "../../common/json/editable.ts";
import { fieldsOf, parseJson } from "../../common/json/editable.ts";
import { groupBy, nth } from "../../common/lists.ts";
import type { Marker, Prompt } from "../../read/prompt/prompt.ts";
import type { Draft, Item } from "../../simulate/draft.ts";
import type { Dialect } from "./dialects.ts";
import { dialectOf, isText, joinTexts } from "./dialects.ts";
import { itemJson, marked } from "./parts.ts";

/** An item with the breakpoint that it is to carry. */
export interface Placed extends Item {
  marker: Marker | undefined;
}

/** The items of one element of the body: a tool, a message, or a field such as `toolConfig`. */
export interface Entry {
  /** The field of the body that it stands in. */
  key: string;
  items: [Placed, ...Placed[]];
}

type Origin = NonNullable<Item["origin"]>;

const pieceOf = ({ turn, index }: Origin) => nth(turn.prompt.pieceOf, index);
const pathOf = ({ origin }: Item) => origin && nth(origin.turn.prompt.blocks, origin.index).path;
const memberOf = ({ body }: Prompt, piece: number) =>
  body.members.find(({ first, end }) => first <= piece && piece < end);

/** Groups items into the elements that they were sent in. Where roles must alternate, those of one role join. */
export function entriesOf(draft: Draft, items: Placed[], newKey: string): Entry[] {
  const { prompt } = draft.turn;
  const { alternates } = dialectOf(draft);
  // Some chat templates, such as Gemma's and Mistral's, refuse two messages of the user's in a row.
  const isLocal = draft.turn.call.reply.engine !== undefined;
  const entries: Entry[] = [];
  for (const item of items) {
    const member = item.origin && memberOf(item.origin.turn.prompt, pieceOf(item.origin));
    const key = member?.key ?? newKey;
    const entry = entries.at(-1);
    const last = entry?.items.at(-1);
    const joins =
      last &&
      entry?.key === key &&
      pathOf(last) !== "" &&
      pathOf(item) !== "" &&
      (member?.list === false ||
        (last.origin && last.origin.turn === item.origin?.turn && pieceOf(last.origin) === pieceOf(item.origin)) ||
        (last.own >= 0 && prompt.pieceOf[last.own] === prompt.pieceOf[item.own]) ||
        (last.block.role === item.block.role &&
          last.block.effect === item.block.effect &&
          (alternates || (isLocal && !(last.origin && item.origin)))));
    if (joins) entry.items.push(item);
    else entries.push({ key, items: [item] });
  }
  return entries;
}

/** The JSON of an entry. A breakpoint that is an element of its own makes it two. */
export function entryJson({ items }: Entry, draft: Draft): Json[] {
  const dialect = dialectOf(draft);
  const partsOf = (item: Placed) => {
    const part = itemJson(ownSpelling(item, draft));
    return item.marker ? marked(part, item.block.role, item.marker.ttl, dialect, draft.rules) : [part];
  };
  const spelled = items.map((item) => ({ ...ownSpelling(item, draft), marker: item.marker }));
  const origin = spelled.find((item) => item.origin)?.origin;
  if (origin && isAsSent(spelled, origin)) return [{ json: valueText(origin) }];
  if (pathOf(nth(spelled, 0)) === "") return partsOf(items[0]);

  const { role, effect } = items[0].block;
  const message = origin
    ? (parseJson(valueText(origin)) as Fields)
    : fieldsOf({ role, clear_at: effect === "passing" ? "next_user_message" : undefined });
  message.delete("cache_control");
  const fieldOf = (path: string | null) => path?.split("/")[1] ?? dialect.field;
  const fields = groupBy(spelled, (item) => fieldOf(pathOf(item)));
  for (const { path } of origin ? blocksBeside(origin) : [])
    if (!fields.has(fieldOf(path))) message.delete(fieldOf(path));
  for (const [field, inField] of fields) {
    const parts = inField.flatMap(partsOf);
    const wasList = inField.some((item) => (pathOf(item)?.split("/").length ?? 0) > 2);
    // Only what is said has parts: other lists, such as that of images, hold their strings bare.
    message.set(
      field,
      field === dialect.field ? contentOf(parts, wasList || !origin, role, dialect) : wasList ? parts : nth(parts, 0),
    );
  }
  return [message];
}

/** Parts as the value of one field, in the form that the field had where that can hold them. */
export function contentOf(parts: Json[], asList: boolean, role: string, { textPart, prefersString }: Dialect): Json {
  if (parts.every(isText) && (!textPart || prefersString || (!asList && parts.length === 1))) return joinTexts(parts);
  if (!asList && parts.length === 1 && !(parts[0] instanceof Map && parts[0].has("text"))) return nth(parts, 0);
  return parts.map((part) => (isText(part) ? (textPart?.(part, role) ?? part) : part));
}

/** An item that this request sent too is written as this request spelled it. */
function ownSpelling<T extends Item>(item: T, { turn }: Draft): T {
  const isSame = item.origin && !item.keep && turn.prompt.blocks[item.own]?.id === item.block.id;
  return isSame ? { ...item, origin: { turn, index: item.own } } : item;
}

function valueText(origin: Origin): string {
  return String(nth(origin.turn.prompt.body.pieces, pieceOf(origin)).value);
}

function rangeBeside({ turn: { prompt }, index }: Origin): [start: number, end: number] {
  let [start, end] = [index, index];
  while (prompt.pieceOf[start - 1] === prompt.pieceOf[index]) start--;
  while (prompt.pieceOf[end] === prompt.pieceOf[index]) end++;
  return [start, end];
}

/** The blocks of the piece that a block was sent in. */
const blocksBeside = (origin: Origin) => origin.turn.prompt.blocks.slice(...rangeBeside(origin));

/** Whether these are all the blocks of one piece, with the breakpoints that they had. */
function isAsSent(items: Placed[], first: Origin): boolean {
  const [start, end] = rangeBeside(first);
  const { markers, blocks } = first.turn.prompt;
  return (
    items.length === end - start &&
    items.every(({ block, origin, marker }, i) => {
      const had = markers.some(({ end }) => end === start + i + 1);
      return (
        origin?.turn === first.turn &&
        origin.index === start + i &&
        block.id === blocks[start + i]?.id &&
        !marker &&
        !had
      );
    })
  );
}

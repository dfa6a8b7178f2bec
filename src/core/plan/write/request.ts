import type { Fields, Json } from "../../common/json/editable.ts";
import { fieldsOf, parseJson, spell } from "../../common/json/editable.ts";
import { groupBy, nth, range } from "../../common/lists.ts";
import type { FixedRequest } from "../../contract/views.ts";
import type { Body, Member } from "../../read/body/body.ts";
import { isLong } from "../../relate/markers.ts";
import type { Turn } from "../../relate/turn.ts";
import type { DraftRequest } from "../../simulate/draft.ts";
import { isSent } from "../../simulate/draft.ts";
import { dialectOf, joinTexts } from "./dialects.ts";
import type { Entry, Placed } from "./entries.ts";
import { contentOf, entriesOf, entryJson } from "./entries.ts";

const CLEAR_AT_BETA = "mid-conversation-system-clear-at-2026-08-21";

/** A request as its draft has it. `others` are the session's requests under the same patches. */
export function writeRequest(request: DraftRequest, others: Map<Turn | null, DraftRequest>): FixedRequest {
  const { draft, markers } = request;
  const { turn, items, tail } = draft;
  const { id } = turn.call;
  const { body } = turn.prompt;
  const settings = Object.entries({ ...cacheFields(request), ...draft.fields });
  const isAsSent =
    items.length === turn.prompt.blocks.length &&
    items.every(({ block }, i) => block.id === turn.prompt.blocks[i]?.id) &&
    markers.length === turn.markers.length &&
    markers.every(({ end, ttl, implied }, i) => {
      const sent = nth(turn.markers, i);
      return end === sent.end && ttl === sent.ttl && !implied === !sent.implied;
    });
  if (body.flaw || (isAsSent && !Object.keys(draft.fields).length))
    return { id, body: String(body.text()), headers: {} };

  const fields = new Map(body.members.map((member) => [member.key, memberJson(body, member)]));
  if (!isAsSent) writePrompt(fields, request, others);
  const headers: FixedRequest["headers"] = {};
  for (const [path, value] of settings)
    if (path.startsWith("header:")) headers[path.slice("header:".length)] = value === undefined ? null : String(value);
    else setAt(fields, path.split("."), value);
  const betas = tail && items.at(-1)?.block.effect === "passing" ? [CLEAR_AT_BETA] : undefined;
  return { id, body: spell(fields), headers, ...(betas && { betas }) };
}

function memberJson(body: Body, { list, first, end }: Member): Json {
  const values = body.pieces.slice(first, end).map(({ value }) => ({ json: String(value) }));
  return list ? values : nth(values, 0);
}

/** Undefined removes the field. */
function setAt(fields: Fields, [key = "", ...rest]: string[], value: unknown): void {
  const old = fields.get(key);
  if (rest.length) {
    const inner = old === undefined ? undefined : parseJson(spell(old));
    const holder = inner instanceof Map ? inner : fieldsOf({});
    setAt(holder, rest, value);
    if (holder.size) fields.set(key, holder);
    else fields.delete(key);
  } else if (value === undefined) fields.delete(key);
  else fields.set(key, { json: JSON.stringify(value) });
}

/** The fields that ask for a breakpoint, or a lifetime, for the whole request. */
function cacheFields({ draft, markers, rules }: DraftRequest): Record<string, unknown> {
  const implied = markers.find((marker) => marker.implied);
  const { field, ttl } = rules.longLifetime ?? {};
  return {
    ...(draft.turn.prompt.body.has("cache_control") && {
      cache_control: implied && { type: "ephemeral", ttl: implied.ttl },
    }),
    ...(field &&
      markers.some(isLong) !== draft.turn.markers.some(isLong) && { [field]: markers.some(isLong) ? ttl : undefined }),
  };
}

function writePrompt(fields: Fields, request: DraftRequest, others: Map<Turn | null, DraftRequest>): void {
  const { draft, markers } = request;
  const { prompt } = draft.turn;
  const { body, layout, pieceOf } = prompt;
  const dialect = dialectOf(draft);
  const stated = markers.filter(({ implied }) => !implied);
  const notes = earlierNotes(request, others);
  const items = draft.items.flatMap((item, i): Placed[] => [
    ...(isSent(item) ? [{ ...item, marker: stated.find(({ end }) => end === i + 1) }] : []),
    ...(notes.get(i) ?? []),
  ]);
  const { keys = [], lastKey = "" } = layout.messages ?? {};
  const newKey = body.member(lastKey, ...keys)?.key ?? nth(keys, 0);
  const entries = groupBy(entriesOf(draft, items, newKey), ({ key }) => key);

  const read = new Set(pieceOf);
  const hasBlocks = body.members.filter(({ first, end }) => range(first, end).some((piece) => read.has(piece)));
  for (const key of new Set([...hasBlocks.map(({ key }) => key), ...entries.keys()])) {
    const [member, inField] = [body.member(key), entries.get(key) ?? []];
    const source = member ?? inField[0]?.items[0].origin?.turn.prompt.body.member(key);
    if (source?.list) {
      // Deferred tools and hidden messages are no blocks, and stay where they were.
      const unread = range(member?.first ?? 0, member?.end ?? 0).filter(
        (piece) => !read.has(piece) && !String(nth(body.pieces, piece).value).includes('"cachePoint"'),
      );
      const takeUnread = (before: number) =>
        unread
          .splice(0, unread.findLastIndex((piece) => piece < before) + 1)
          .map((piece) => memberJson(body, { key, list: false, first: piece, end: piece + 1 }));
      const list = inField.flatMap((entry) => [
        ...takeUnread(pieceOf[entry.items[0].own] ?? -1),
        ...entryJson(entry, draft),
      ]);
      fields.set(key, [...list, ...takeUnread(Number.POSITIVE_INFINITY)]);
    } else if (!inField.length) fields.delete(key);
    else fields.set(key, oneValue(inField, request, key === newKey && dialect.textPart !== undefined));
  }
}

/** A field that was one value, most often a string. `takesMessages` if it may be a list of messages too. */
function oneValue(entries: Entry[], { draft }: DraftRequest, takesMessages: boolean): Json {
  const dialect = dialectOf(draft);
  const values = entries.flatMap((entry) =>
    entry.items[0].origin || takesMessages
      ? entryJson(entry, draft).map((value) => ({ entry, value: parseJson(spell(value)) }))
      : [{ entry, value: joinTexts(entry.items.map(({ block }) => String(block.text))) }],
  );
  if (!takesMessages)
    return contentOf(
      values.map(({ value }) => value),
      false,
      "system",
      dialect,
    );
  return values.map(({ entry, value }) => {
    const { role } = entry.items[0].block;
    const isMessage = value instanceof Map && value.has(dialect.field);
    return isMessage ? value : fieldsOf({ role, [dialect.field]: contentOf([value], true, role, dialect) });
  });
}

/** Notes that earlier requests ended with and that must stay in the history, by the item that each follows. */
function earlierNotes({ draft }: DraftRequest, others: Map<Turn | null, DraftRequest>): Map<number, Placed[]> {
  const notes = new Map<number, Placed[]>();
  if (draft.items.at(-1)?.block.effect !== "passing") return notes;
  for (let { turn } = draft; turn.continues && turn.parent; turn = turn.parent) {
    const { items = [], tail } = others.get(turn.parent)?.draft ?? {};
    const at = items.length - 2;
    if (tail && at < draft.items.length - 2 && items[at]?.block.id === draft.items[at]?.block.id)
      notes.set(at, [{ ...nth(items, at + 1), marker: undefined }]);
  }
  return notes;
}

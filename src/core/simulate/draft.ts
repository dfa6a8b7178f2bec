import { getOrAdd, nth } from "../common/lists.ts";
import type { Range } from "../contract/views.ts";
import type { Rules } from "../providers/rules.ts";
import { MOST_WRITES } from "../providers/rules.ts";
import type { Block } from "../read/prompt/block.ts";
import type { Marker } from "../read/prompt/prompt.ts";
import type { Scope } from "../relate/prefixes.ts";
import { PrefixTable, scopeOf } from "../relate/prefixes.ts";
import { tokensOfBlock } from "../relate/tokens.ts";
import type { Turn } from "../relate/turn.ts";
import { overlapOf } from "./as-sent.ts";
import type { CacheRequest } from "./simulate.ts";

/** A block of a draft, and where its JSON is found. */
export interface Item {
  block: Block;
  tokens: number;
  /** The block as it was sent. Null for text that was not. */
  origin: { turn: Turn; index: number } | null;
  /** The block of this request that it stands for, or -1. */
  own: number;
  /** The parts of the original's text that remain, where that is not all of it. */
  keep?: Range[];
}

/** A request as it might have been sent, or as the provider might have seen it. */
export interface Draft {
  turn: Turn;
  items: Item[];
  toolsEnd: number;
  systemEnd: number;
  /** How many items at the end are sent with this request alone. */
  tail: number;
  /** Some block has been cut in two. */
  hasHalves?: boolean;
  /** In place of the request's own. */
  markers?: Marker[];
  scope: Scope;
  rules: Rules;
  startedAt: number;
  /** Body fields, or headers, to set; undefined removes one. */
  fields: Record<string, unknown>;
}

export interface DraftRequest extends CacheRequest {
  draft: Draft;
}

/** Sizes are kept as running totals in single precision, whose differences are this uncertain. */
const ROUNDING = 0.1;

const drafts = new WeakMap<Turn, Draft>();

export function draftOf(turn: Turn): Draft {
  // Oldest first, and with no recursion, since a conversation may have thousands of turns.
  const missing: Turn[] = [];
  for (let next: Turn | null = turn; next && !drafts.has(next); next = next.parent) missing.push(next);
  for (const one of missing.reverse()) drafts.set(one, firstDraft(one));
  return drafts.get(turn) as Draft;
}

function firstDraft(turn: Turn): Draft {
  const { prompt, tokens, call } = turn;
  // A block that stands where it stood in the parent is the same item, so that drafts compare at a glance.
  const earlier = (turn.parent?.call.api === call.api && !call.continues && drafts.get(turn.parent)?.items) || [];
  const items = prompt.blocks.map((block, index): Item => {
    const [same, size] = [earlier[index], tokensOfBlock(tokens, index)];
    return same?.block.id === block.id && same.block.effect === block.effect && Math.abs(same.tokens - size) < ROUNDING
      ? same
      : { block, tokens: size, origin: { turn, index }, own: index };
  });
  const { toolsEnd, systemEnd } = prompt;
  return {
    turn,
    items,
    toolsEnd,
    systemEnd,
    tail: 0,
    scope: scopeOf(call),
    rules: call.rules,
    startedAt: call.startedAt,
    fields: {},
  };
}

/** False for what the provider holds and the request only names. */
export const isSent = ({ origin }: Item): boolean => origin?.turn.prompt.pieceOf[origin.index] !== -1;

export function sectionsOf({ items, toolsEnd, systemEnd }: Draft): [tools: Item[], system: Item[], messages: Item[]] {
  return [items.slice(0, toolsEnd), items.slice(toolsEnd, systemEnd), items.slice(systemEnd)];
}

export function withSections(draft: Draft, [tools = [], system = [], messages = []]: Item[][]): Draft {
  return {
    ...draft,
    items: tools.concat(system, messages),
    toolsEnd: tools.length,
    systemEnd: tools.length + system.length,
  };
}

/** Turns drafts into what the simulator takes. A draft that is as it was last time is not worked out again. */
export class RequestMaker {
  private readonly table = new PrefixTable();
  private readonly unchanged = new Map<Draft, DraftRequest>();

  /** Each keeps its own breakpoints, on the blocks that had them. */
  requestsOf(session: Draft[]): DraftRequest[] {
    const byTurn = new Map<Turn | null, DraftRequest>();
    return session.map((draft) => {
      const parent = byTurn.get(draft.turn.parent);
      const make = () => this.requestOf(draft, parent);
      const request =
        isAsSent(draft) && (!parent || isAsSent(parent.draft)) ? getOrAdd(this.unchanged, draft, make) : make();
      byTurn.set(draft.turn, request);
      return request;
    });
  }

  private requestOf(draft: Draft, parent: DraftRequest | undefined): DraftRequest {
    const { turn, rules, startedAt } = draft;
    const same = parent ? sameItems(draft, parent.draft) : 0;
    const { prompt, tokens } = isAsSent(draft) ? turn : sizesOf(draft, parent, same);
    const prefixes = this.table.prefixesOf(draft.scope, prompt, parent?.prefixes.subarray(0, same + 1));
    return {
      draft,
      rules,
      startedAt,
      answeredAt: startedAt + (turn.call.timing.headersMs ?? 0),
      prompt,
      prefixes,
      tokens,
      markers: draft.markers ?? carriedMarkers(draft),
      refused: turn.call.failed,
      overlap: overlapOf({ prompt, prefixes, tokens }, parent),
    };
  }
}

/** How many leading items two drafts have alike. */
function sameItems({ items, toolsEnd, systemEnd, turn }: Draft, other: Draft): number {
  if (toolsEnd !== other.toolsEnd || systemEnd !== other.systemEnd || turn.tokens.at[0] !== other.turn.tokens.at[0])
    return 0;
  const most = Math.min(items.length, other.items.length);
  for (let i = 0; i < most; i++) {
    const [a, b] = [items[i] as Item, other.items[i] as Item];
    if (a !== b && (a.block.id !== b.block.id || Math.abs(a.tokens - b.tokens) >= ROUNDING)) return i;
  }
  return most;
}

/** The first `same` items are as in the parent. */
function sizesOf(
  { turn, items, toolsEnd, systemEnd }: Draft,
  parent: DraftRequest | undefined,
  same: number,
): Pick<CacheRequest, "prompt" | "tokens"> {
  const at = new Float32Array(items.length + 1);
  at.set((same && parent ? parent : turn).tokens.at.subarray(0, same + 1));
  let size = nth(at, same);
  for (let i = same; i < items.length; i++) at[i + 1] = size += (items[i] as Item).tokens;
  const blocks = (parent?.prompt.blocks.slice(0, same) ?? []).concat(items.slice(same).map(({ block }) => block));
  return {
    prompt: { blocks, toolsEnd, systemEnd },
    tokens: { at, total: Math.round(size + turn.tokens.total - nth(turn.tokens.at, turn.prompt.blocks.length)) },
  };
}

const isAsSent = (draft: Draft) => draft === drafts.get(draft.turn);

function carriedMarkers(draft: Draft): Marker[] {
  const { turn, items, tail, rules } = draft;
  if (items === draftOf(turn).items) return turn.markers;
  const { toolsEnd, systemEnd, blocks } = turn.prompt;
  const last = items.length - (rules.entries === "breakpoints" ? tail : 0);
  const halves: number[] = [];
  for (let i = 1; draft.hasHalves && i < items.length; i++)
    if ((items[i] as Item).keep && items[i]?.own === items[i - 1]?.own) halves.push(i);
  const place = (end: number) => {
    if (end === blocks.length) return last;
    if (end === systemEnd || end === toolsEnd) return end === systemEnd ? draft.systemEnd : draft.toolsEnd;
    return items.findLastIndex(({ own }) => own >= 0 && own < end) + 1;
  };
  const moved = turn.markers.map((marker): Marker => {
    if (marker.implied && (rules.entries === "anywhere" || rules.breakpoints?.implicit))
      return { ...marker, end: place(marker.end) };
    // Short of the very end, it must be stated. One on a block that was split goes to the first half.
    const end = halves.find((half) => nth(items, half).own === marker.end - 1) ?? place(marker.end);
    return { ...marker, end, implied: marker.implied && end === items.length };
  });
  for (const end of halves)
    if (moved.length < MOST_WRITES) moved.push({ end, ttl: moved.find((later) => later.end >= end)?.ttl });
  return moved.sort((a, b) => a.end - b.end).filter(({ end }, i) => end > (moved[i - 1]?.end ?? 0));
}

import { getOrAdd, nth } from "../common/lists.ts";
import type { Range } from "../contract/views.ts";
import type { Rules } from "../providers/rules.ts";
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

const drafts = new WeakMap<Turn, Draft>();

export const draftOf = (turn: Turn): Draft =>
  getOrAdd(drafts, turn, () => {
    const { prompt, tokens, call } = turn;
    const items = prompt.blocks.map((block, index) => ({
      block,
      tokens: tokensOfBlock(tokens, index),
      origin: { turn, index },
      own: index,
    }));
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
  });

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

/** Drafts as the simulator takes them. Each keeps its own breakpoints, on the blocks that had them. */
export function requestsOf(session: Draft[]): DraftRequest[] {
  const table = new PrefixTable();
  const byTurn = new Map<Turn | null, DraftRequest>();
  return session.map((draft) => {
    const { turn, items, toolsEnd, systemEnd, rules, startedAt } = draft;
    const prompt = { blocks: items.map(({ block }) => block), toolsEnd, systemEnd };
    const prefixes = table.prefixesOf(draft.scope, prompt);
    const at = new Float32Array(items.length + 1);
    let size = nth(turn.tokens.at, 0);
    at[0] = size;
    for (let i = 0; i < items.length; i++) at[i + 1] = size += (items[i] as Item).tokens;
    const request: DraftRequest = {
      draft,
      rules,
      startedAt,
      answeredAt: startedAt + (turn.call.timing.headersMs ?? 0),
      prompt,
      prefixes,
      tokens: { at, total: Math.round(size + turn.tokens.total - nth(turn.tokens.at, turn.prompt.blocks.length)) },
      markers: draft.markers ?? carriedMarkers(draft),
      refused: turn.call.failed,
    };
    request.overlap = overlapOf(request, byTurn.get(turn.parent));
    byTurn.set(turn, request);
    return request;
  });
}

function carriedMarkers(draft: Draft): Marker[] {
  const { turn, items, tail } = draft;
  if (items === draftOf(turn).items) return turn.markers;
  const { toolsEnd, systemEnd, blocks } = turn.prompt;
  const last = items.length - (draft.rules.entries === "breakpoints" ? tail : 0);
  // One on a block that was split goes to the first half.
  const place = (end: number) => {
    const half = items.findIndex(({ own }, i) => own === end - 1 && items[i + 1]?.own === own);
    if (half >= 0) return half + 1;
    if (end === blocks.length) return last;
    if (end === systemEnd || end === toolsEnd) return end === systemEnd ? draft.systemEnd : draft.toolsEnd;
    return items.findLastIndex(({ own }) => own >= 0 && own < end) + 1;
  };
  const moved = turn.markers.map((marker) => ({ ...marker, end: place(marker.end) })).sort((a, b) => a.end - b.end);
  return moved.filter(({ end }, i) => end > (moved[i - 1]?.end ?? 0));
}

import { flatMap, getOrAdd, nth } from "../common/lists.ts";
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
    const { prompt, tokens } = isAsSent(draft) ? turn : sizesOf(draft);
    const prefixes = this.table.prefixesOf(draft.scope, prompt);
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

function sizesOf({ turn, items, toolsEnd, systemEnd }: Draft): Pick<CacheRequest, "prompt" | "tokens"> {
  const at = new Float32Array(items.length + 1);
  let size = nth(turn.tokens.at, 0);
  at[0] = size;
  for (let i = 0; i < items.length; i++) at[i + 1] = size += (items[i] as Item).tokens;
  return {
    prompt: { blocks: items.map(({ block }) => block), toolsEnd, systemEnd },
    tokens: { at, total: Math.round(size + turn.tokens.total - nth(turn.tokens.at, turn.prompt.blocks.length)) },
  };
}

const isAsSent = (draft: Draft) => draft === drafts.get(draft.turn);

function carriedMarkers(draft: Draft): Marker[] {
  const { turn, items, tail, rules } = draft;
  if (items === draftOf(turn).items) return turn.markers;
  const { toolsEnd, systemEnd, blocks } = turn.prompt;
  const last = items.length - (rules.entries === "breakpoints" ? tail : 0);
  const halves = flatMap(items, ({ own }, i) => (own >= 0 && items[i + 1]?.own === own ? i + 1 : []));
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

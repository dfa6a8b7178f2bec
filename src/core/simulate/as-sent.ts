import { nth } from "../common/lists.ts";
import { sameStart, tokensOfBlock } from "../relate/tokens.ts";
import type { Turn } from "../relate/turn.ts";
import type { CacheRequest } from "./simulate.ts";

export interface SentRequest extends CacheRequest {
  turn: Turn;
}

/** A turn as the simulator takes it, with its reported usage. */
export function asSent(turn: Turn): SentRequest {
  const { call, prompt, prefixes, tokens, markers, usage, parent } = turn;
  const { rules, startedAt, timing, failed } = call;
  const answeredAt = startedAt + (timing.headersMs ?? 0);
  return {
    turn,
    rules,
    startedAt,
    answeredAt,
    prompt,
    prefixes,
    tokens,
    markers,
    overlap: overlapOf(turn, parent),
    reported: usage,
    refused: failed,
  };
}

type Sized = Pick<CacheRequest, "prompt" | "prefixes" | "tokens">;

/** How many leading blocks two requests send to one cache. */
export function sharedBlocks({ prefixes: a }: Sized, { prefixes: b }: Sized): number {
  let end = Math.min(a.length, b.length) - 1;
  while (end > 0 && a[end] !== b[end]) end--;
  return end;
}

/** The unchanged start of the first block that differs from the parent's. */
export function overlapOf(request: Sized, parent: Sized | null | undefined): CacheRequest["overlap"] {
  if (!parent || parent.prefixes[0] !== request.prefixes[0]) return undefined;
  const end = sharedBlocks(request, parent);
  const [before, after] = [parent.prompt.blocks[end], request.prompt.blocks[end]];
  if (!before || !after || before.id === after.id) return undefined;
  return {
    end,
    prefix: nth(parent.prefixes, end + 1),
    tokens: tokensOfBlock(request.tokens, end) * sameStart(before, after),
  };
}

import { nth, sum } from "../common/lists.ts";
import { commonPrefix } from "../common/text.ts";
import type { Call } from "../read/call.ts";
import { inputOf } from "../read/formats/usage.ts";
import type { Block } from "../read/prompt/block.ts";
import { BYTES_PER_TOKEN } from "../read/prompt/block.ts";
import type { Alignment, Edit } from "./compare/alignment.ts";
import type { Turn } from "./turn.ts";

/** How a request's input is spread over its blocks. No tokenizer is involved: reported counts calibrate it. */
export interface Tokens {
  /** Tokens up to the end of the first so many blocks. It starts above 0 where a part of the prompt is hidden. */
  at: Float32Array;
  total: number;
  /** The total is a reported count. */
  measured: boolean;
}

type Anchor = [blocks: number, tokens: number];

/** New blocks take up the difference from the parent, unless that would make them absurdly large or small. */
const MAX_STRETCH = 5;

/** An edit that keeps this share of a block, and its size as nearly, leaves its tokens as dense as they were. */
export const NEARLY_ALL = 0.9;
/** Sizes guessed from bytes are off by less than this factor, so a place further from the read is not where it ended. */
const MAX_MISFIT = 1.6;

/** `markedEnds` are the places where earlier requests may have left an entry. */
export function estimateTokens(
  turn: Pick<Turn, "call" | "prompt" | "markers" | "parent" | "alignment">,
  markedEnds: number[],
): Tokens {
  const { alignment } = turn;
  const { blocks } = turn.prompt;
  const { usage, severalPasses } = turn.call.reply;
  const sound = usage && !usage.inconsistent && !severalPasses ? usage : null;
  const hidesNothing = sound !== null && isOnlyDense(turn, inputOf(sound));
  const parent = hidesNothing ? undefined : turn.parent?.tokens;
  const sizes = blocks.map(({ weight }) => weight / BYTES_PER_TOKEN);
  const known = blocks.map(() => false);
  const inherit = (index: number, from: number, scale: number) => {
    if (!parent?.measured) return;
    sizes[index] = (nth(parent.at, from + 1) - nth(parent.at, from)) * scale;
    known[index] = true;
  };
  for (let i = 0; i < blocks.length; i++) {
    const from = alignment?.source[i] ?? -1;
    if (from >= 0) inherit(i, from, 1);
  }
  for (const { type, kept, before, after } of alignment?.edits ?? []) {
    const growth =
      type === "edited" && alignment ? nth(blocks, after).weight / nth(alignment.before.blocks, before).weight : 0;
    if (kept > NEARLY_ALL && Math.abs(growth - 1) < 1 - NEARLY_ALL) inherit(after, before, growth);
  }

  const hidden = hidesNothing ? 0 : hiddenTokens(turn, sound, sizes);
  if (sound && !turn.prompt.body.flaw) {
    let last: Anchor = [0, hidden];
    for (const anchor of anchorsOf(turn, markedEnds, sound, accumulate(sizes, hidden), alignment?.edits[0])) {
      if (anchor[0] <= last[0] || anchor[1] < last[1]) continue;
      fit(sizes, known, last, anchor);
      last = anchor;
    }
  }
  const at = accumulate(sizes, hidden);
  return { at, total: sound ? inputOf(sound) : nth(at, blocks.length), measured: sound !== null };
}

/** No text has this many times the tokens that its bytes suggest, and no provider's own framing is this long. */
const MOST_DENSE = 6;
const MOST_OVERHEAD = 4000;

/** Media, held history, encrypted state and the provider's own tools have tokens that their bytes do not show. */
const isWhollyText = ({ prompt, continues }: Call) =>
  !continues &&
  !prompt.body.flaw &&
  !prompt.body.has("prompt", "mcp_servers", "container") &&
  prompt.blocks.every(({ kind, hasMedia }) => !hasMedia && (kind === "text" || kind === "call" || kind === "result"));

/** Less new text than this says little of how dense text is. */
const LEAST_GROWTH_WEIGHT = 200;

/** Whether what seemed to be hidden in the parent was dense text: the new text has as many tokens to the byte as the whole. */
function isOnlyDense({ prompt, parent }: Pick<Turn, "prompt" | "parent">, total: number): boolean {
  if (!parent?.tokens.measured || !nth(parent.tokens.at, 0)) return false;
  const [was = 0, is = 0] = [parent.prompt, prompt].map(({ blocks }) => sum(blocks, ({ weight }) => weight));
  const ratio = (total - parent.tokens.total) / (is - was) / (total / is);
  return is - was > LEAST_GROWTH_WEIGHT && ratio > NEARLY_ALL && ratio < 1 / NEARLY_ALL;
}

/** What an app's server or a relay puts before the visible blocks: all that they cannot account for, and then the same in each turn. */
function hiddenTokens({ call, parent }: Pick<Turn, "call" | "parent">, usage: Turn["usage"], sizes: number[]): number {
  if (!usage) return 0;
  const visible = sum(sizes, (size) => size);
  const unaccounted = Math.max(0, inputOf(usage) - visible);
  const isFarMore = unaccounted > Math.max(MOST_OVERHEAD, MOST_DENSE * visible) && isWhollyText(call);
  if (
    !call.caveats.includes("partial") &&
    !isFarMore &&
    !(parent && nth(parent.tokens.at, 0) && parent.call.host === call.host)
  )
    return 0;
  const inherited = parent?.tokens.measured ? nth(parent.tokens.at, 0) : unaccounted;
  return inherited < inputOf(usage) ? inherited : unaccounted;
}

/** Places in the prompt whose token count the usage gives exactly. */
function anchorsOf(
  turn: Pick<Turn, "call" | "markers">,
  markedEnds: number[],
  usage: NonNullable<Turn["usage"]>,
  at: Float32Array,
  change: Edit | undefined,
): Anchor[] {
  const blocks = at.length - 1;
  const { call, markers } = turn;
  const whole: Anchor = [blocks, inputOf(usage)];
  if (call.explicitCache) return [[1, usage.read], whole];
  const lastMarker = markers.at(-1);
  if (!lastMarker || !(usage.read + usage.write)) return [whole];

  // A read ends at an entry, a breakpoint or the start of a branch: take the one that it fits best.
  const scale = inputOf(usage) / nth(at, blocks);
  const misfit = (end: number) =>
    Math.min(...[1, scale].map((by) => Math.abs(Math.log((nth(at, end) * by) / usage.read))));
  const leftOver = usage.write || (lastMarker.end === blocks && usage.uncached > call.rules.shortfall);
  const beyondRead = leftOver ? lastMarker.end : Number.POSITIVE_INFINITY;
  const hasBreakpoints = call.rules.entries === "breakpoints";
  const ends = hasBreakpoints
    ? [...markedEnds, ...markers.map(({ end }) => end)]
    : change?.branch
      ? [change.after]
      : [];
  const [readEnd] = ends
    .filter((end) => end < beyondRead && misfit(end) < Math.log(MAX_MISFIT))
    .sort((a, b) => misfit(a) - misfit(b));
  const read: Anchor[] = readEnd ? [[readEnd, usage.read]] : [];
  // With nothing written, a last breakpoint that was only inferred may stand anywhere.
  return [
    ...read,
    ...(usage.write && hasBreakpoints ? [[lastMarker.end, usage.read + usage.write] satisfies Anchor] : []),
    whole,
  ];
}

function fit(sizes: number[], known: boolean[], [start, before]: Anchor, [end, upTo]: Anchor): void {
  const target = upTo - before;
  let fixed = 0;
  let free = 0;
  for (let i = start; i < end; i++) {
    if (known[i]) fixed += nth(sizes, i);
    else free += nth(sizes, i);
  }
  const stretch = (target - fixed) / free;
  const plausible = stretch > 1 / MAX_STRETCH && stretch < MAX_STRETCH;
  const scale = target / (fixed + free);
  for (let i = start; i < end; i++) sizes[i] = nth(sizes, i) * (!plausible ? scale : known[i] ? 1 : stretch);
}

function accumulate(sizes: number[], start: number): Float32Array {
  const at = new Float32Array(sizes.length + 1).fill(start);
  let total = start;
  for (let i = 0; i < sizes.length; i++) {
    total += nth(sizes, i);
    at[i + 1] = total;
  }
  return at;
}

export const tokensOfBlock = ({ at }: Pick<Tokens, "at">, index: number): number => nth(at, index + 1) - nth(at, index);

/** Tokens of this request that stand before an edit. */
export function tokensBefore({ tokens }: Pick<Turn, "tokens">, { before, after }: Alignment, edit: Edit): number {
  const [a, b] = [before.blocks[edit.before], after.blocks[edit.after]];
  return nth(tokens.at, edit.after) + (a && b ? tokensOfBlock(tokens, edit.after) * sameStart(a, b) : 0);
}

/** The share of a block that opens as an earlier one did. */
export const sameStart = (before: Block, after: Block): number =>
  before.role !== after.role || after.hasMedia ? 0 : commonPrefix(before.text, after.text) / after.text.length;

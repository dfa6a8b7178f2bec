import type { Journal } from "../common/journal.ts";
import { nth, sum } from "../common/lists.ts";
import type { Call } from "../read/call.ts";
import type { Block } from "../read/prompt/block.ts";
import type { Prompt } from "../read/prompt/prompt.ts";
import type { Step } from "../step.ts";
import { align } from "./compare/align.ts";
import type { Alignment } from "./compare/alignment.ts";
import { grainsOf } from "./compare/similarity.ts";
import { withNamedHistory } from "./named-history.ts";

export interface Lineage {
  parent: Step | null;
  alignment: Alignment | null;
}

export const NO_PARENT: Lineage = { parent: null, alignment: null };

interface Candidate {
  step: Step;
  alignment: Alignment;
  /** The weight of the blocks that are repeated whole, and of all that is repeated. */
  exact: number;
  shared: number;
}

const MIN_SHARE = 0.1;
const MAX_CANDIDATES = 6;
/** Scores this close differ by chance, such as how many digits two clocks share. */
const NOISE = 64;

/** Finds each request's parent through the latest holder of each of its blocks, never by a scan. */
export class Parents {
  private readonly latestWithBlock = new Map<number, Step>();
  private readonly blockWithGrain = new Map<number, number>();
  private readonly named = new Map<string, Step>();

  constructor(private readonly journal: Journal) {}

  /** The call's prompt, with any history that it names instead of sending. */
  promptOf({ prompt, continues }: Call): Prompt {
    return continues ? withNamedHistory(prompt, continues, this.named.get(continues.id) ?? null) : prompt;
  }

  /** `samePrefix` sent the longest identical start, and may hold no block last. */
  find({ continues }: Call, prompt: Prompt, samePrefix: Step | undefined): Lineage {
    if (continues) {
      const parent = this.named.get(continues.id) ?? null;
      return { parent, alignment: parent && align(parent.prompt, prompt) };
    }
    const votes = this.votesFor(prompt);
    const ranked = [...votes].sort(([a, x], [b, y]) => y - x || b.number - a.number).map(([step]) => step);
    let best: Candidate | undefined;
    for (const step of new Set([...ranked.slice(0, MAX_CANDIDATES), samePrefix ?? []].flat())) {
      // A step cannot hold a block whose latest holder came before it.
      const most = sum(votes, ([other, weight]) => (other.number >= step.number ? weight : 0));
      const mayBeContinued = prompt.blocks[step.prompt.blocks.length - 1]?.id === step.prompt.blocks.at(-1)?.id;
      if (best && !mayBeContinued && most * 1.1 + NOISE < best.shared) continue;
      const candidate = score(step, prompt);
      if (!best || beats(candidate, best)) best = candidate;
    }
    const isContinued = best && !best.alignment.edits.length && !best.step.prompt.body.flaw;
    const isParent = best && (isContinued || best.shared >= MIN_SHARE * sum(prompt.blocks, (block) => block.weight));
    return isParent && best ? { parent: best.step, alignment: best.alignment } : NO_PARENT;
  }

  add(step: Step): void {
    const { journal } = this;
    for (const block of step.prompt.blocks) {
      if (!this.latestWithBlock.has(block.id)) {
        for (const grain of grainsOf(block).keys()) journal.set(this.blockWithGrain, grain, block.id);
      }
      journal.set(this.latestWithBlock, block.id, step);
    }
    const { reply, continues } = step.call;
    if (reply.id) journal.set(this.named, reply.id, step);
    if (continues?.by === "conversation") journal.set(this.named, continues.id, step);
  }

  private votesFor({ blocks }: Prompt): Map<Step, number> {
    const votes = new Map<Step, number>();
    const vote = (step: Step | undefined, weight: number) => step && votes.set(step, (votes.get(step) ?? 0) + weight);
    for (const block of blocks) {
      if (vote(this.latestWithBlock.get(block.id), block.weight)) continue;
      for (const [similar, share] of this.blocksLike(block))
        vote(this.latestWithBlock.get(similar), share * block.weight);
    }
    return votes;
  }

  /** Earlier blocks that hold more of this new one than a stock phrase, and the share that each holds. */
  private blocksLike(block: Block): [id: number, share: number][] {
    const shares = new Map<number, number>();
    for (const [grain, length] of grainsOf(block)) {
      const id = this.blockWithGrain.get(grain);
      if (id !== undefined) shares.set(id, (shares.get(id) ?? 0) + length / block.text.length);
    }
    return [...shares].filter(([, share]) => share >= MIN_SHARE);
  }
}

function score(step: Step, prompt: Prompt): Candidate {
  const alignment = align(step.prompt, prompt);
  let exact = 0;
  for (let i = 0; i < prompt.blocks.length; i++) if (alignment.source[i] !== -1) exact += nth(prompt.blocks, i).weight;
  const partly = sum(alignment.edits, (edit) =>
    edit.kept && !edit.branch && edit.twin === undefined ? edit.kept * nth(step.prompt.blocks, edit.before).weight : 0,
  );
  return { step, alignment, exact, shared: exact + partly };
}

/**
 * When a conversation is run again, its earlier run repeats more of each request, yet the request
 * continues the new run: the earlier one departs from it sooner, or only goes on further.
 */
function supersedes({ step, alignment }: Candidate, older: Candidate): boolean {
  const { blocks, systemEnd } = step.prompt;
  const [departure] = older.alignment.edits;
  if (step.number < older.step.number || alignment.edits.length || blocks.length === systemEnd || !departure)
    return false;
  return departure.after < blocks.length || older.alignment.edits.every(({ branch }) => branch);
}

function beats(a: Candidate, b: Candidate): boolean {
  if (supersedes(a, b) || supersedes(b, a)) return supersedes(a, b);
  if (Math.abs(a.shared - b.shared) > NOISE) return a.shared > b.shared;
  return a.exact === b.exact ? a.step.number > b.step.number : a.exact > b.exact;
}

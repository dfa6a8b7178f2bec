import type { Grains } from "../common/grains.ts";
import type { Journal } from "../common/journal.ts";
import { flatMap, nth, sum } from "../common/lists.ts";
import type { Call } from "../read/call.ts";
import type { Block } from "../read/prompt/block.ts";
import { grainsOf, isFromModel } from "../read/prompt/block.ts";
import type { Prompt } from "../read/prompt/prompt.ts";
import { align } from "./compare/align.ts";
import type { Alignment } from "./compare/alignment.ts";
import { withNamedHistory } from "./named-history.ts";
import { hasOwnInstructions, keepsInstructions, statedTask } from "./side-calls.ts";
import type { Turn } from "./turn.ts";

export interface Lineage {
  parent: Turn | null;
  alignment: Alignment | null;
}

export const NO_PARENT: Lineage = { parent: null, alignment: null };

interface Candidate {
  turn: Turn;
  alignment: Alignment;
  /** The weight of the blocks that are repeated whole, and of all that is repeated. */
  exact: number;
  shared: number;
}

/** Less than this in common is chance, such as a stock phrase. */
const MIN_SHARE = 0.1;
/** Votes for an edited block are estimates, and may fall short by this factor. */
const VOTE_ERROR = 1.1;
/** The best is among the first few by votes, and each costs an alignment. */
const MAX_CANDIDATES = 6;
/** Scores this close differ by chance, such as how many digits two clocks share. */
const NOISE = 64;

/** Finds each request's parent through the latest holder of each of its blocks, never by a scan. */
export class Parents {
  private readonly latestWithBlock = new Map<number, Turn>();
  private readonly blockWithGrains = new Map<Grains, number>();
  private readonly grainsWithHash = new Map<number, Grains>();
  private readonly named = new Map<string, Turn>();

  constructor(private readonly journal: Journal) {}

  /** The call's prompt, with any history that it names instead of sending. */
  promptOf({ prompt, continues }: Call): Prompt {
    return continues ? withNamedHistory(prompt, continues, this.named.get(continues.id) ?? null) : prompt;
  }

  /** `samePrefix` sent the longest identical start, and may hold no block last. */
  find({ continues }: Call, prompt: Prompt, samePrefix: Turn | undefined): Lineage {
    if (continues) {
      const parent = this.named.get(continues.id) ?? null;
      return { parent, alignment: parent && align(parent.prompt, prompt) };
    }
    const votes = this.votesFor(prompt);
    const ranked = [...votes].sort(([a, x], [b, y]) => y - x || b.number - a.number).map(([turn]) => turn);
    let best: Candidate | undefined;
    const candidates = ranked.slice(0, MAX_CANDIDATES).concat(samePrefix ?? []);
    const isSideCall = statedTask(prompt) !== undefined;
    for (const turn of new Set(flatMap(candidates, (turn) => (turn.origin ? [turn, turn.origin] : turn)))) {
      // A turn cannot hold a block whose latest holder came before it.
      const most = turn.task
        ? Number.POSITIVE_INFINITY
        : sum(votes, ([other, weight]) => (other.number >= turn.number ? weight : 0));
      const mayBeContinued = prompt.blocks[turn.prompt.blocks.length - 1]?.id === turn.prompt.blocks.at(-1)?.id;
      if (best && !mayBeContinued && most * VOTE_ERROR + NOISE < best.shared) continue;
      const candidate = score(turn, prompt);
      if (turn.task && !followsSideCall(candidate, isSideCall)) continue;
      if (!best || beats(candidate, best)) best = candidate;
    }
    const isContinued = best && !best.alignment.edits.length && !best.turn.prompt.body.flaw;
    const isParent = best && (isContinued || best.shared >= MIN_SHARE * sum(prompt.blocks, (block) => block.weight));
    return isParent && best ? { parent: best.turn, alignment: best.alignment } : NO_PARENT;
  }

  add(turn: Turn): void {
    const { journal } = this;
    for (const block of turn.prompt.blocks) {
      const holder = this.latestWithBlock.get(block.id);
      for (const grains of holder ? [] : grainsOf(block)) {
        if (!this.blockWithGrains.has(grains))
          for (const hash of grains.hashes) journal.set(this.grainsWithHash, hash, grains);
        journal.set(this.blockWithGrains, grains, block.id);
      }
      // A side call borrows the history, which must still lead to the conversation.
      if (!turn.task || !holder || holder.task) journal.set(this.latestWithBlock, block.id, turn);
    }
    const { reply, continues } = turn.call;
    if (reply.id) journal.set(this.named, reply.id, turn);
    if (continues?.by === "conversation") journal.set(this.named, continues.id, turn);
  }

  private votesFor({ blocks }: Prompt): Map<Turn, number> {
    const votes = new Map<Turn, number>();
    const vote = (turn: Turn | undefined, weight: number) => turn && votes.set(turn, (votes.get(turn) ?? 0) + weight);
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
    const credit = (grains: Grains | undefined, length: number) => {
      const id = grains && this.blockWithGrains.get(grains);
      return id !== undefined && shares.set(id, (shares.get(id) ?? 0) + length / block.text.length);
    };
    for (const grains of grainsOf(block))
      if (!credit(grains, grains.length))
        for (let i = 0; i < grains.hashes.length; i++)
          credit(this.grainsWithHash.get(nth(grains.hashes, i)), nth(grains.lengths, i));
    return [...shares].filter(([, share]) => share >= MIN_SHARE);
  }
}

/** A side call is the parent only of its own kind, or of a request that goes on from its answer. */
function followsSideCall({ turn, alignment }: Candidate, isSideCall: boolean): boolean {
  return (
    !alignment.edits.length ||
    (hasOwnInstructions(turn) ? keepsInstructions(alignment) : isSideCall && turn.task === statedTask(alignment.after))
  );
}

function score(turn: Turn, prompt: Prompt): Candidate {
  const alignment = align(turn.prompt, prompt);
  let exact = 0;
  for (let i = 0; i < prompt.blocks.length; i++) if (alignment.source[i] !== -1) exact += nth(prompt.blocks, i).weight;
  const partly = sum(alignment.edits, (edit) =>
    edit.kept && !edit.branch && edit.twin === undefined ? edit.kept * nth(turn.prompt.blocks, edit.before).weight : 0,
  );
  return { turn, alignment, exact, shared: exact + partly };
}

/**
 * When a conversation is run again, its earlier run repeats more of each request, yet the request
 * continues the new run: the earlier one departs from it sooner, or only goes on further.
 */
function supersedes({ turn, alignment }: Candidate, older: Candidate): boolean {
  const { blocks, systemEnd } = turn.prompt;
  const [departure] = older.alignment.edits;
  if (turn.number < older.turn.number || alignment.edits.length || blocks.length === systemEnd || !departure)
    return false;
  return departure.after < blocks.length || older.alignment.edits.every(({ branch }) => branch);
}

/** A later turn of the same conversation is the parent, even where an earlier one had this request's tools or clock. */
function isFurtherOn(a: Candidate, older: Candidate): boolean {
  const answersIn = ({ alignment: { after, source } }: Candidate) =>
    sum(after.blocks.entries(), ([i, block]) => Number(source[i] !== -1 && isFromModel(block)));
  return (
    a.turn.number > older.turn.number &&
    a.turn.agent === older.turn.agent &&
    a.turn.continues &&
    answersIn(a) > answersIn(older)
  );
}

function beats(a: Candidate, b: Candidate): boolean {
  if (supersedes(a, b) || supersedes(b, a)) return supersedes(a, b);
  if (isFurtherOn(a, b) || isFurtherOn(b, a)) return isFurtherOn(a, b);
  if (Math.abs(a.shared - b.shared) > NOISE) return a.shared > b.shared;
  return a.exact === b.exact ? a.turn.number > b.turn.number : a.exact > b.exact;
}

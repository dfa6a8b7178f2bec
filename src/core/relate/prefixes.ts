import { chain, hash } from "../common/hash.ts";
import { getOrAdd, sum } from "../common/lists.ts";
import type { Call } from "../read/call.ts";
import type { Block } from "../read/prompt/block.ts";
import type { Sections } from "../read/prompt/prompt.ts";
import { rangeOf, SECTIONS } from "../read/prompt/prompt.ts";
import type { Setting } from "../read/settings.ts";

/** What decides which cache a request meets, besides its blocks. */
export interface Scope {
  /** The host, the model and the upstream behind a gateway. */
  cache: string;
  settings: Setting[];
}

export const scopeOf = ({ host, model, reply, settings }: Call): Scope => ({
  cache: `${host} ${model} ${reply.upstream}`,
  settings,
});

/** Numbers each distinct prefix, so that prompts can be compared and cached without their text. */
export class PrefixTable {
  /** Most prefixes are only ever followed by one block, which needs no look-up. */
  private readonly firstBlock: number[] = [Number.NaN];
  private readonly firstNext: number[] = [0];
  private readonly otherNext = new Map<number, number>();

  /** For each count of leading blocks, the number of that prefix. `like` has those of a prompt with the same first blocks and sections. */
  prefixesOf({ cache, settings }: Scope, prompt: Sections, like?: Int32Array): Int32Array {
    const { blocks } = prompt;
    const prefixes = new Int32Array(blocks.length + 1);
    let prefix = this.next(0, hash(cache));
    for (const section of SECTIONS) {
      // Summed, so that their order makes no difference.
      const stated = sum(settings, ({ name, value, level, doubtful }) =>
        level === section && !doubtful ? hash(`${name} ${value}`) >>> 0 : 0,
      );
      if (stated) prefix = this.next(prefix, stated);
      const [start, end] = rangeOf(prompt, section);
      if (start === 0) prefixes[0] = prefix;
      for (let i = start; i < end; i++) {
        prefix = this.next(prefix, (blocks[i] as Block).id);
        prefixes[i + 1] = prefix;
        if (i === start && like?.[i + 1] === prefix) {
          i = Math.min(end, like.length - 1) - 1;
          prefixes.set(like.subarray(start + 1, i + 2), start + 1);
          prefix = prefixes[i + 1] as number;
        }
      }
    }
    return prefixes;
  }

  private next(prefix: number, block: number): number {
    if (this.firstBlock[prefix] === block) return this.firstNext[prefix] as number;
    if (this.firstNext[prefix]) return getOrAdd(this.otherNext, chain(prefix, block), () => this.add());
    this.firstBlock[prefix] = block;
    this.firstNext[prefix] = this.add();
    return this.firstNext[prefix];
  }

  private add(): number {
    this.firstNext.push(0);
    return this.firstBlock.push(Number.NaN) - 1;
  }
}

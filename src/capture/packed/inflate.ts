import { Gunzip, Inflate } from "fflate";
import type { Bytes } from "../bytes.ts";
import { InputError } from "../input-error.ts";
import type { UnpackBudget } from "./budget.ts";

/** Deflate expands about a thousand times at most, so one step makes 32 MB at most before the budget is asked. */
const STEP = 32 * 1024;

/** Raw deflate. `dictionary` is the text that came before it. */
export function inflate(packed: Uint8Array, budget: UnpackBudget, dictionary?: Uint8Array): Iterable<Uint8Array> {
  return unpack(new Inflate({ dictionary }), packed, true, budget);
}

/** Gives what there is of a file that is cut off or damaged, and says so. */
export async function* gunzip(packed: Bytes, budget: UnpackBudget, onDamage: () => void): Bytes {
  const stream = new Gunzip();
  try {
    for await (const chunk of packed) yield* unpack(stream, chunk, false, budget);
    yield* unpack(stream, new Uint8Array(), true, budget);
  } catch (error) {
    if (!(error instanceof PackingError)) throw error;
    onDamage();
  }
}

class PackingError extends InputError {}

function* unpack(stream: Inflate | Gunzip, packed: Uint8Array, last: boolean, budget: UnpackBudget) {
  const parts: Uint8Array[] = [];
  stream.ondata = (part) => parts.push(part);
  for (let at = 0; at === 0 || at < packed.length; at += STEP) {
    try {
      stream.push(packed.subarray(at, at + STEP), last && at + STEP >= packed.length);
    } catch (cause) {
      throw new PackingError("its compressed data is damaged", { cause });
    }
    for (const part of parts.splice(0)) {
      budget.spend(part.length);
      yield part;
    }
  }
}

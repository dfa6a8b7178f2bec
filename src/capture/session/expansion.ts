import { LimitError } from "../input-error.ts";
import { MAX_BODY, MAX_SELF_REPEAT, MAX_SESSION_TEXT, SELF_REPEAT_ALLOWANCE } from "../limits.ts";
import type { LogRecord } from "../log.ts";

/** Joining a text to a body takes about this much memory, however short it is. */
const LEAST_SIZE = 64;

/** Adds up what records would expand to, without expanding them. */
export class Expansion {
  private readonly sizes: number[] = [];
  private readonly lastUsedBy: number[] = [];
  private records = 0;
  private total = 0;
  private selfRepeats = 0;

  /** Says why a record cannot be expanded, if so. Throws once the file is past a limit. */
  add({ texts, firstText, body }: LogRecord): string | undefined {
    for (const [i, text] of texts.entries()) {
      this.sizes[firstText + i] = text ? Math.max(text.length, LEAST_SIZE) : 0;
      this.lastUsedBy[firstText + i] = 0;
    }
    const record = ++this.records;
    let size = 0;
    let repeated = 0;
    let flaw: string | undefined;
    for (const [first, count] of body) {
      for (let i = first; i < first + count && !flaw; i++) {
        const length = this.sizes[i] ?? 0;
        size += length;
        if (this.lastUsedBy[i] === record) repeated += length;
        this.lastUsedBy[i] = record;
        if (!length) flaw = "it repeats text from a line that is missing";
        else if (size > MAX_BODY + LEAST_SIZE) flaw = "its body is over the limit of 64 MB";
      }
    }
    this.total += size;
    this.selfRepeats += Math.max(0, repeated - SELF_REPEAT_ALLOWANCE);
    if (this.total > MAX_SESSION_TEXT) throw new LimitError("Its requests expand to more than the limit of 32 GB.");
    if (this.selfRepeats > MAX_SELF_REPEAT) {
      throw new LimitError(
        "Its requests expand by repeating their own text, past the limit of 16 MB each and 512 MB more in all.",
      );
    }
    return flaw;
  }
}

import type { Rules } from "../providers/rules.ts";
import { GENERAL } from "../providers/table.ts";
import type { Call } from "../read/call.ts";

/** Fewer different reads than this share a large divisor by chance. */
const LEAST_READS = 4;
/** Caches work in blocks of a multiple of this. Any other divisor comes from prompts that grow evenly. */
const BLOCK = 16;

const divisor = (a: number, b: number): number => (b ? divisor(b, a % b) : a);

/** What the answers of one host and model show about its cache, beyond the published rules. */
export class Habits {
  /** It reports cache counts, so one that is absent is zero. */
  private reports = false;
  private readonly reads = new Set<number>();
  private commonDivisor = 0;

  /** Returns whether earlier calls must be judged anew. */
  learn({ reply: { usage }, rules }: Call): boolean {
    const [reported, step] = [this.reports, this.stepFor(rules)];
    this.reports ||= usage?.cacheReported === true;
    if (usage?.read && this.reads.size < LEAST_READS) this.reads.add(usage.read);
    this.commonDivisor = divisor(usage?.read ?? 0, this.commonDivisor);
    return reported !== this.reports || step !== this.stepFor(rules);
  }

  applyTo(call: Call): Call {
    const { rules, reply } = call;
    const granularity = this.stepFor(rules);
    const omitsZero = rules.omitsZero || (this.reports && !reply.usage?.cacheReported);
    return granularity === rules.granularity && !omitsZero === !rules.omitsZero
      ? call
      : { ...call, rules: { ...rules, granularity, omitsZero } };
  }

  /** A step within the normal shortfall changes no verdict, and is not worth the risk of a wrong guess. */
  private stepFor({ entries, granularity, shortfall }: Rules): number {
    const step = this.commonDivisor;
    const isLearned =
      entries === "anywhere" &&
      this.reads.size >= LEAST_READS &&
      step % BLOCK === 0 &&
      step > Math.max(shortfall, GENERAL.shortfall);
    return isLearned && granularity <= GENERAL.shortfall ? step : granularity;
  }
}

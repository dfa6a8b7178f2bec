import { cachingLostMoney } from "./caching-lost-money.ts";
import { compactionCost } from "./compaction-cost.ts";
import { hiddenPrompt } from "./hidden-prompt.ts";
import { lowHitRate } from "./low-hit-rate.ts";
import type { Pattern } from "./pattern.ts";
import { staticBoundary } from "./static-boundary.ts";
import { unreadWrites } from "./unread-writes.ts";
import { writeOnlyRun } from "./write-only-run.ts";

export const PATTERNS: Pattern[] = [
  unreadWrites,
  cachingLostMoney,
  writeOnlyRun,
  compactionCost,
  staticBoundary,
  lowHitRate,
  hiddenPrompt,
];

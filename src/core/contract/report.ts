import type { Gap } from "./exchange.ts";

/**
 * The one result that the panel, the command line and every export show. docs/result.md describes it.
 * Null always means "not known". Prompt text stands only in `quote`, `excerpt` and `error` fields, as ./quote.ts says.
 */
export interface Report extends Overview {
  requests: RequestReport[];
}

export interface Overview {
  schema: 1;
  totals: Totals;
  /** Fixes first, by what they recover; then patterns; then misses with nothing to fix. */
  findings: Finding[];
  plan: Plan;
  agents: Agent[];
  groups: Group[];
  /** Calls that look like inference and could not be read. They are in no total. */
  unreadable: Unreadable[];
  /** What the capture lost or left out: damage to a file, and calls that could not be had. */
  notices: string[];
  /** Faults of Coldbyte's own. The requests that they name may be judged wrongly or not at all. */
  errors: AnalysisError[];
  explicitCaches: ExplicitCache[];
  /** How often the cache model predicted the reported read. */
  predictions: { right: number; of: number };
  /** Median time to first token, once there are enough hits and misses to compare. */
  firstToken: { hitMs: number; missMs: number; hits: number; misses: number } | null;
  /** Browser calls left out because the recorder saw the provider call behind them. */
  relayed: number;
  method: { rulesDate: string; pricesDate: string; pricesSource: string };
}

export interface Usage {
  uncached: number;
  write: number;
  read: number;
  output: number;
}

export interface Totals {
  requests: number;
  misses: number;
  /** The four counts are null when no request reported usage. */
  uncached: number | null;
  write: number | null;
  read: number | null;
  output: number | null;
  hitRate: number | null;
  costUsd: number | null;
  savedUsd: number | null;
  lostTokens: number | null;
  wastedUsd: number | null;
  /** Answered requests that the dollar figures leave out, for want of a price or of usage. */
  unpriced: number;
  /** Of those, the ones that report no usage. The others lack a price. */
  withoutUsage: number;
  /** The input, and the lost tokens, of requests whose waste has no price. */
  unpricedInput: number;
  unpricedLostTokens: number;
  failed: number;
  /** Requests whose verdict is `unknown`, which the hit rate leaves out. */
  unknown: number;
  /** Of those, the ones with no cache counts at all. The others have counts that cannot be judged. */
  withoutCacheUsage: number;
}

export type Verdict = "failed" | "unknown" | "uncacheable" | "first" | "miss" | "hit";

export interface RequestReport {
  /** The exchange's id. */
  id: string;
  entry: number;
  /** Its row, from 1, in order of start. Sentences name requests by this number. */
  number: number;
  startedAt: number;
  source: "browser" | "server";
  api: string;
  host: string;
  model: string | null;
  status: number;
  /** The provider's message, on a call that failed. */
  error?: string;
  /** "A", "B", … in order of first appearance. */
  thread: string;
  /** Its role in the app: "main", "title", "summary", or a numbered "agent", "handoff" or "side call". */
  agent: string;
  /** The parent's entry. */
  parent: number | null;
  parentId: string | null;
  /** Under the verdict `unknown`, `read` and `write` were not reported and must not be shown as 0. */
  usage: Usage | null;
  /** What the simulator expects, where cache usage is not reported. The cost is that of the input. It is in no total. */
  estimate?: Omit<Usage, "output"> & { costUsd: number | null };
  verdict: Verdict;
  /** In cache order. Predictions when the verdict is `unknown`. */
  causes: Cause[];
  change: Change | null;
  lostTokens: number | null;
  predictedRead: number | null;
  cost: Cost | null;
  wastedUsd: number | null;
  firstTokenMs: number | null;
  totalMs: number | null;
  /** Input that counts against the provider's rate limit, where its rule is known. */
  rateLimitInput: number | null;
  /** When the entry that this request left expires unless it is read, in epoch milliseconds. */
  expiresAt: number | null;
  /** The provider's own diagnosis, such as `tools_changed`. */
  providerDiagnosis: string | null;
  caveats: Caveat[];
}

/** Why a request's figures say less than usual. `CAVEATS` in ./caveats.ts has the words. */
export type Caveat =
  | Gap
  | "partial"
  | "stream-unfinished"
  | "no-usage"
  | "inconsistent"
  | "misshapen"
  | "server-tools"
  | "analysis-failed";

/** Such as "volatile-value". docs/causes.md lists them. */
export type CauseId = string;

/** What only the session as a whole shows. */
export const PATTERN_IDS = [
  "unread-writes",
  "caching-lost-money",
  "write-only-run",
  "lifetime-too-long",
  "compaction-cost",
  "static-boundary",
  "low-hit-rate",
  "better-breakpoints",
  "hidden-prompt",
  "fixed-text-last",
] as const;

export type PatternId = (typeof PATTERN_IDS)[number];

export interface Explanation {
  /** A few words for a table cell: "Clock in system prompt". */
  title: string;
  /** One sentence on what happened. `describe` in present/wording.ts joins it with the quote. */
  what: string;
  /** The evidence in the prompt's own words: "10:00:00 → 10:01:12". */
  quote?: string;
  /** One sentence on what to do. */
  fix: string;
}

export interface Cause extends Explanation {
  id: CauseId;
}

export interface Change {
  /** A JSON Pointer into this request's body. */
  pointer: string;
  /** UTF-8 bytes of the body as sent, from 0. */
  byte: number;
  /** The rest of the parent was abandoned, which is no fault. */
  branch: boolean;
  excerpt?: Excerpt;
}

/** The parent read `lead + removed + trail`; this request reads `lead + added + trail`. */
export interface Excerpt {
  lead: string;
  removed: string;
  added: string;
  trail: string;
}

export interface Cost {
  usd: number;
  /** Against no caching; negative when caching lost money, null when cache usage or rates are not known. */
  savedUsd: number | null;
  source: "reported" | "list" | "custom";
  /** The arithmetic at list or custom prices; empty when only a reported cost is known. */
  lines: CostLine[];
}

export interface CostLine {
  label: string;
  tokens: number;
  usdPerMillion: number;
  usd: number;
}

export interface Finding extends Explanation {
  /** The same for the same fault in another session, so that sessions can be compared. */
  key: string;
  cause: CauseId | PatternId;
  /** The agent that it is about, where that is one. */
  agent?: string;
  /** `fix`: a fault to mend. `pattern`: seen across the session. `unavoidable`: misses with nothing to fix. */
  kind: "fix" | "pattern" | "unavoidable";
  entries: number[];
  /** The same requests, by id. */
  ids: string[];
  /** No request in it reported cache usage, so the miss is predicted. */
  predicted: boolean;
  lostTokens: number | null;
  wastedUsd: number | null;
  recoverableTokens: number | null;
  recoverableUsd: number | null;
  /** On a pattern that only restates a fix: the index of that finding. */
  explainedBy?: number;
  /** The fix gives the model the same content. Absent where it is no patch. */
  safe?: boolean;
  /** Where the fault shows in its dearest request. */
  example?: { id: string; pointer: string; byte: number; excerpt?: Excerpt };
}

/** A session's figures as they were or would have been. Requests with no usage count by their estimate. */
export interface Forecast {
  costUsd: number | null;
  hitRate: number | null;
  /** Input that is not read from the cache. It takes the place of dollars where there is no price. */
  unreadTokens: number;
}

/** The cheapest combination of fixes. Its own figures are those after every step. */
export interface Plan extends Forecast {
  steps: PlanStep[];
  /** With safe patches alone. */
  safeSteps: PlanStep[];
  safeCostUsd: number | null;
  /** Before any step. */
  start: Forecast;
  /** With all repeated text read and nothing paid for writing, which no change could beat. */
  ceiling: Forecast;
  /** What the plan lowers. */
  measure: "costUsd" | "unreadTokens";
  /** Some requests reported no cache usage, so even `start` is an estimate. */
  estimated: boolean;
}

/** Its figures are those after this step and the ones before it. */
export interface PlanStep extends Forecast {
  /** An index into `findings`. */
  finding: number;
  /** The model is given the same content. */
  safe: boolean;
  fix: string;
  /** It pays only together with the next step, whose figures it shows. */
  withNext?: true;
}

export interface Agent extends Totals {
  name: string;
  threads: number;
  ids: string[];
}

export interface Group extends Totals {
  model: string | null;
  /** "v1", "v2", … in order of first appearance; "none" where the prompt has no such part. */
  system: string;
  tools: string;
  ids: string[];
}

export interface AnalysisError {
  /** Null for work on the session as a whole. */
  entry: number | null;
  /** The error's kind and where it was thrown. Its message, which may quote a prompt, comes only with full excerpts. */
  message: string;
}

export interface Unreadable {
  id: string;
  entry: number;
  startedAt: number;
  host: string;
  reason: string;
}

/** A Gemini `cachedContents` object. Its costs stand beside the totals, not in them. */
export interface ExplicitCache {
  name: string;
  entry: number;
  model: string | null;
  tokens: number | null;
  /** From creation to deletion or expiry. */
  storedMs: number | null;
  creationUsd: number | null;
  storageUsd: number | null;
  /** Entries of the requests that used it. */
  uses: number[];
}

import type { Place } from "./contract/quote.ts";
import type { Verdict } from "./contract/report.ts";
import type { Fault } from "./explain/cause.ts";
import type { Call } from "./read/call.ts";
import type { Counts } from "./read/formats/usage.ts";
import type { Marker, Prompt } from "./read/prompt/prompt.ts";
import type { Tokens } from "./relate/tokens.ts";
import type { Entry, Held } from "./simulate/model.ts";

/** A call in its place in the session, with all that the calls before it reveal. */
export interface Step {
  call: Call;
  /** From 1, in order of start. */
  number: number;
  /** With the history that the provider holds. */
  prompt: Prompt;
  /** Stated or implied. */
  markers: Marker[];
  parent: Step | null;
  thread: number;
  /** Null unless cache usage is reported and sound. */
  usage: Counts | null;
  tokens: Tokens;
  /** Tokens that the parent had sent too. */
  repeated: number;
  /** Tokens of the parent that are not sent again. */
  dropped: number;
  /** The entries that this request could meet, deepest first. */
  held: Held[];
  /** The entries that it left. */
  stored: (Entry & { tokens: number })[];
  predictedRead: number | null;
  verdict: Verdict;
  lostTokens: number | null;
  faults: Fault[];
  /** History was replaced by a summary, whether or not that lost tokens. */
  compacted: boolean;
  change: (Place & { branch: boolean }) | null;
  /** Equal for prompts that differ in no more than a clock or an id. */
  versions: { system: number | null; tools: number | null };
  /** Part of its analysis threw. */
  damaged: boolean;
}

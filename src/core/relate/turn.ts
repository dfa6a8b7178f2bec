import type { Call } from "../read/call.ts";
import type { Counts } from "../read/formats/usage.ts";
import type { Marker, Prompt } from "../read/prompt/prompt.ts";
import type { Alignment, Edit } from "./compare/alignment.ts";
import { onlyGrows } from "./compare/alignment.ts";
import type { Replay } from "./replay.ts";
import type { Task } from "./side-calls.ts";
import type { Tokens } from "./tokens.ts";

/** A call in its place in the session, with all that the calls before it reveal. */
export interface Turn extends Repetition {
  call: Call;
  /** From 1, in order of start. */
  number: number;
  /** With the history that the provider holds. */
  prompt: Prompt;
  /** Stated or implied. */
  markers: Marker[];
  /** Null unless cache usage is reported and sound. */
  usage: Counts | null;
  tokens: Tokens;
  /** For each count of leading blocks, the identity of that prefix. */
  prefixes: Int32Array;
  /** The longest prefix that was sent to this same cache before, stored or not. */
  sent: { end: number; by: Turn } | null;
  parent: Turn | null;
  alignment: Alignment | null;
  /** Its role in the app: requests with mostly the same system prompt and tools have one number. */
  agent: number;
  /** Set on a side call: what it asks for, and the turn of the conversation that it is about. */
  task: Task | undefined;
  origin: Turn | null;
  /** It carries its parent's conversation on. */
  continues: boolean;
  /** History was replaced by a summary, whether or not that lost tokens. */
  compacted: boolean;
  /** Equal for prompts that differ in no more than a clock or an id. */
  versions: { system: number | null; tools: number | null };
  /** How it replays the last answer otherwise than it was given, where the cache holds answers. */
  replay: Replay | undefined;
  /** What went wrong while it was compared with others, which left it without a parent. */
  failure?: unknown;
}

export interface Repetition {
  /** Tokens that the parent had sent too. */
  repeated: number;
  /** Tokens of the parent that are not sent again. */
  dropped: number;
}

/** Whether the request replays thinking that the provider ties to all that stands before it. */
export const isBound = ({ call, prompt }: Turn): boolean =>
  call.rules.bindsThinking === true && prompt.blocks.some(({ kind }) => kind === "reasoning");

/** A last text that only grows is no change where a cache needs no breakpoint. */
export const isNoChange = ({ call, alignment }: Turn, edit: Edit): boolean =>
  call.rules.entries === "anywhere" && alignment !== null && onlyGrows(alignment, edit);

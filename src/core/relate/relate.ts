import { Journal } from "../common/journal.ts";
import { nth } from "../common/lists.ts";
import type { Call } from "../read/call.ts";
import { agentOf } from "./agents.ts";
import { compactionOf } from "./compare/compaction.ts";
import { markersOf } from "./markers.ts";
import type { Lineage } from "./parents.ts";
import { NO_PARENT, Parents } from "./parents.ts";
import { PrefixTable, scopeOf } from "./prefixes.ts";
import { repetitionOf } from "./repetition.ts";
import { replayOf } from "./replay.ts";
import { taskOf } from "./side-calls.ts";
import { continuesThread } from "./threads.ts";
import { estimateTokens } from "./tokens.ts";
import type { Turn } from "./turn.ts";
import { versionOf } from "./versions.ts";

/** A request that finishes after more than this many later ones have makes the analysis start over. */
const UNDO_DEPTH = 1024;
/** A read ends at one of the latest entries on its prefix. */
const MOST_MARKED_ENDS = 12;

/** Takes calls in order of start, and finds what each has in common with those before it. */
export class Relations {
  readonly turns: Turn[] = [];
  private readonly journal = new Journal(UNDO_DEPTH);
  private readonly parents = new Parents(this.journal);
  private readonly table = new PrefixTable();
  private readonly lastToSend = new Map<number, Turn>();
  private readonly marked = new Map<number, true>();

  /** Forgets all but the first turns, or returns false if that reaches too far back. */
  rewind(length: number): boolean {
    if (length >= this.turns.length) return true;
    if (!this.journal.undo(this.turns.length - length)) return false;
    this.turns.length = length;
    return true;
  }

  /** `ahead` calls follow at once. */
  append(call: Call, ahead: number): void {
    const { usage, severalPasses, finished } = call.reply;
    const isSound =
      usage && (usage.cacheReported || (call.rules.omitsZero && finished)) && !usage.inconsistent && !severalPasses;
    const prompt = this.parents.promptOf(call);
    const prefixes = this.table.prefixesOf(scopeOf(call), prompt);
    const end = prefixes.findLastIndex((prefix) => this.lastToSend.has(prefix));
    const by = this.lastToSend.get(prefixes[end] ?? 0);
    const sent = by ? { end, by } : null;
    const arrival = {
      call,
      prompt,
      prefixes,
      sent,
      markers: markersOf(call, prompt),
      usage: isSound ? usage : null,
      number: this.turns.length + 1,
    };
    let turn: Turn;
    try {
      turn = this.turnOf(arrival, this.parents.find(call, prompt, by));
    } catch (failure) {
      turn = { ...this.turnOf(arrival, NO_PARENT), failure };
    }
    this.journal.begin(ahead);
    this.turns.push(turn);
    if (!call.failed) this.remember(turn);
  }

  private turnOf(
    arrival: Pick<Turn, "call" | "prompt" | "prefixes" | "sent" | "markers" | "usage" | "number">,
    lineage: Lineage,
  ): Turn {
    const { call, prompt, prefixes, sent, markers, usage, number } = arrival;
    const { parent, alignment } = lineage;
    const tokens = estimateTokens({ call, prompt, markers, parent, alignment }, this.markedEnds(prefixes));
    const task = taskOf(prompt, parent, alignment);
    const placed = { prompt, parent, alignment };
    const versions = { system: versionOf(placed, "system"), tools: versionOf(placed, "tools") };
    const compacted =
      !task && alignment !== null && parent?.call.model === call.model && compactionOf(alignment).size > 0;
    const continues = alignment !== null && (!task || task === parent?.task) && continuesThread(alignment, compacted);
    const agent =
      parent?.task && !task && continues && parent.origin
        ? parent.origin.agent
        : agentOf({ prompt, parent, alignment, task, versions }, continues);
    // Another agent on another model has a cache of its own, and nothing to repeat.
    const canRepeat = parent && alignment && (continues || agent === parent.agent || parent.call.model === call.model);
    const replay = parent && alignment ? replayOf(parent.call, alignment) : undefined;
    const { repeated, dropped } = canRepeat
      ? repetitionOf({ call, prompt, parent, tokens, usage, replay }, parent, alignment)
      : { repeated: 0, dropped: 0 };
    const origin = task ? (parent?.task ? parent.origin : parent) : null;
    // Spelled out, since an object that is spread together is larger, and slower to make and to read.
    return {
      call,
      number,
      prompt,
      markers,
      usage,
      tokens,
      prefixes,
      sent,
      parent,
      alignment,
      agent,
      task,
      origin,
      continues,
      compacted,
      versions,
      replay,
      repeated,
      dropped,
    };
  }

  /** Where earlier requests with the same prefix had breakpoints, deepest first. */
  private markedEnds(prefixes: Int32Array): number[] {
    const ends: number[] = [];
    for (let end = prefixes.length - 1; end > 0 && this.marked.size && ends.length < MOST_MARKED_ENDS; end--)
      if (this.marked.has(nth(prefixes, end))) ends.push(end);
    return ends;
  }

  private remember(turn: Turn): void {
    const { prefixes, markers, usage, call } = turn;
    this.parents.add(turn);
    for (let end = 1; end < prefixes.length; end++) this.journal.set(this.lastToSend, nth(prefixes, end), turn);
    if (call.rules.entries === "breakpoints" && (!usage || usage.read + usage.write))
      for (const { end } of markers) this.journal.set(this.marked, nth(prefixes, end), true);
  }
}

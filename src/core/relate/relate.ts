import { Journal } from "../common/journal.ts";
import { nth } from "../common/lists.ts";
import type { Call } from "../read/call.ts";
import { compactionOf } from "./compare/compaction.ts";
import { markersOf } from "./markers.ts";
import type { Lineage } from "./parents.ts";
import { NO_PARENT, Parents } from "./parents.ts";
import { PrefixTable, scopeOf } from "./prefixes.ts";
import { repetitionOf } from "./repetition.ts";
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

  /** `ahead` calls follow at once. `zeroIfAbsent`: this host and model are known to report cache counts. */
  append(call: Call, ahead: number, zeroIfAbsent: boolean): void {
    const { usage, severalPasses, finished } = call.reply;
    const isSound =
      usage && (usage.cacheReported || (zeroIfAbsent && finished)) && !usage.inconsistent && !severalPasses;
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
    const { parent, alignment } = lineage;
    const placed = { ...arrival, ...lineage };
    const tokens = estimateTokens(placed, this.markedEnds(arrival.prefixes));
    const compacted =
      alignment !== null && parent?.call.model === arrival.call.model && compactionOf(alignment).size > 0;
    return {
      ...placed,
      tokens,
      ...(parent && alignment ? repetitionOf({ ...placed, tokens }, parent, alignment) : { repeated: 0, dropped: 0 }),
      compacted,
      agent: 0,
      continues: alignment !== null && continuesThread(alignment, compacted),
      versions: { system: versionOf(placed, "system"), tools: versionOf(placed, "tools") },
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

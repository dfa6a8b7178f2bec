import { nth } from "../common/lists.ts";
import type { Breakpoints, Rules } from "../providers/rules.ts";
import type { Call } from "../read/call.ts";
import { isFromModel } from "../read/prompt/block.ts";
import type { Marker, Prompt } from "../read/prompt/prompt.ts";

/** The breakpoints that the provider acts on: those stated on blocks, and the one that may be implied at the end. */
export function markersOf({ rules, reply }: Call, prompt: Prompt): Marker[] {
  const { body, markers, blocks } = prompt;
  const ttl = body.string("cache_control.ttl") ?? body.string("prompt_cache_options.ttl");
  const stated = ttl ? markers.map((marker) => ({ ...marker, ttl: marker.ttl ?? ttl })) : markers;
  // A gateway or an app's server can add breakpoints unseen, which only the usage shows.
  const unseen = !markers.length && Boolean(reply.usage?.write || reply.usage?.read);
  const implied = body.has("cache_control") || rules.breakpoints?.implicit || unseen || rules.entries === "anywhere";
  if (!implied || stated.at(-1)?.end === blocks.length) return stated;
  return [...stated, { end: blocks.length, ttl: ttl ?? (reply.usage?.longWrite ? "long" : undefined) }];
}

export const isLong = ({ ttl }: Marker): boolean => ttl === "1h" || ttl === "12h" || ttl === "long";

export const lifetimeOf = (rules: Rules, marker: Marker): number | null =>
  isLong(marker) && rules.longLifetime ? rules.longLifetime.ms : rules.lifetimeMs;

/** How many positions lie between the end of an entry and a breakpoint. */
export function positionsBetween(
  { blocks }: Prompt,
  from: number,
  to: number,
  position: Breakpoints["position"],
): number {
  if (position === "block") return to - from;
  let positions = 0;
  for (let i = from; i < to; i++) {
    const block = nth(blocks, i);
    const next = blocks[i + 1];
    const sharesRun = (block.kind === "call" || block.kind === "result") && next?.kind === block.kind;
    const endsTurn = !isFromModel(block) && (!next || isFromModel(next));
    if (position === "turn" ? endsTurn : !sharesRun) positions++;
  }
  return positions;
}

/** Whether some breakpoint looks back as far as an entry that ends after `end` blocks. */
export function isInReach(prompt: Prompt, markers: Marker[], breakpoints: Breakpoints, end: number): boolean {
  const marker = markers.find((marker) => marker.end >= end);
  if (!marker) return false;
  if (breakpoints.implicit && end === prompt.systemEnd) return true;
  return positionsBetween(prompt, end, marker.end, breakpoints.position) < breakpoints.lookback;
}

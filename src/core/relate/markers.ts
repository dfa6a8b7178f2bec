import type { Rules } from "../providers/rules.ts";
import type { Call } from "../read/call.ts";
import type { Block } from "../read/prompt/block.ts";
import type { Marker, Prompt } from "../read/prompt/prompt.ts";

/** The breakpoints that the provider acts on: those stated on blocks, and the one that may be implied at the end. */
export function markersOf({ rules, reply }: Call, prompt: Prompt): Marker[] {
  const { body, markers, blocks } = prompt;
  const ttl = body.string("cache_control.ttl") ?? body.string("prompt_cache_options.ttl");
  const stated = ttl ? markers.map((marker) => ({ ...marker, ttl: marker.ttl ?? ttl })) : markers;
  // A gateway or an app's server can add breakpoints unseen, which only the usage shows.
  const unseen = !markers.length && Boolean(reply.usage?.write || reply.usage?.read);
  const implied = body.has("cache_control") || rules.breakpoints?.implicit || unseen || rules.entries === "anywhere";
  const end =
    rules.entries === "anywhere"
      ? blocks.length
      : blocks.findLastIndex((block, i) => takesImplied(rules, block, i < prompt.systemEnd)) + 1;
  if (!implied || stated.some((marker) => marker.end === end)) return stated;
  return stated
    .concat({ end, implied: true, ttl: ttl ?? (reply.usage?.longWrite ? "long" : undefined) })
    .sort((a, b) => a.end - b.end);
}

export const isLong = ({ ttl }: Pick<Marker, "ttl">): boolean =>
  ttl === "1h" || ttl === "12h" || ttl === "24h" || ttl === "long";

/** OpenAI's implicit breakpoint passes over all but the user's words, results and the opening instructions. */
const takesImplied = ({ breakpoints }: Rules, { role, effect }: Block, isOpening: boolean): boolean =>
  breakpoints?.implicit ? isOpening || role === "user" || role === "tool" : effect !== "passing";

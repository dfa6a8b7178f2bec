import type { Call } from "../read/call.ts";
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
  return [...stated, { end: blocks.length, implied: true, ttl: ttl ?? (reply.usage?.longWrite ? "long" : undefined) }];
}

export const isLong = ({ ttl }: Pick<Marker, "ttl">): boolean =>
  ttl === "1h" || ttl === "12h" || ttl === "24h" || ttl === "long";

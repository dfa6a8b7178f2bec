import type { Fields, Json } from "../../common/json/editable.ts";
import { fieldsOf, jsonOf } from "../../common/json/editable.ts";
import type { Node } from "../../common/json/tree.ts";
import { nth } from "../../common/lists.ts";
import type { Rules } from "../../providers/rules.ts";
import { isProse, MARKER } from "../../read/prompt/leaves.ts";
import type { Item } from "../../simulate/draft.ts";
import type { Dialect } from "./dialects.ts";
import { isText } from "./dialects.ts";

/** The fields of a result that hold its parts. */
const CONTENT = ["content", "output"];

/** An item's JSON, with what it keeps of its text, and with no breakpoint. */
export function itemJson({ block, origin, keep }: Item): Json {
  if (!origin) return String(block.text);
  const original = nth(origin.turn.prompt.blocks, origin.index);
  const { leaves, node } = (keep ? original : block).spelling();
  const texts = new Map<Node, string>();
  for (const { start, text, node } of keep ? leaves.filter((leaf) => isProse(leaf, original.kind)) : [])
    texts.set(
      node,
      (keep ?? []).map(([from, to]) => text.slice(Math.max(0, from - start), Math.max(0, to - start))).join(""),
    );
  return cleaned(jsonOf(node as Node, texts));
}

/** Without breakpoints, and without the empty texts that providers refuse. */
function cleaned(part: Json): Json {
  if (!(part instanceof Map)) return part;
  for (const [key, value] of part)
    if (MARKER.test(key)) part.delete(key);
    else if (CONTENT.includes(key) && Array.isArray(value))
      part.set(key, value.filter((inner) => !(inner instanceof Map && inner.get("text") === "")).map(cleaned));
  return part;
}

/** A part with a breakpoint on it or, where the breakpoint is a part of its own, after it. */
export function marked(part: Json, role: string, ttl: string | undefined, dialect: Dialect, rules: Rules): Json[] {
  const name = rules.breakpoints?.name ?? "cache_control";
  const asPart = (one: Json) => (isText(one) ? dialect.textPart?.(one, role) : one) as Fields;
  const lifetime = rules.longLifetime?.field || ttl === "long" ? undefined : ttl;
  if (name === "cachePoint") return [part, fieldsOf({ cachePoint: fieldsOf({ type: "default", ttl: lifetime }) })];

  const marker = fieldsOf(name === "cache_control" ? { type: "ephemeral", ttl: lifetime } : { mode: "explicit" });
  const holder = asPart(part);
  // A result that is a message of its own takes its breakpoint on its last part.
  const field = role === "tool" ? CONTENT.find((key) => holder.has(key)) : undefined;
  if (!field) return [holder.set(name, marker)];
  const parts = [holder.get(field) as Json].flat().map(asPart);
  parts.at(-1)?.set(name, marker);
  return [holder.set(field, parts)];
}

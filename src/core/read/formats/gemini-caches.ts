import { tryParse } from "../../common/json/scan.ts";
import type { Exchange } from "../../contract/exchange.ts";
import type { Body } from "../body/body.ts";
import { orZero, type Sent } from "./usage.ts";

/** A call that creates, extends or deletes a Gemini `cachedContents` object. It is not inference. */
export interface CacheOperation {
  type: "create" | "update" | "delete";
  name: string;
  entry: number;
  at: number;
  model: string | null;
  tokens: number | null;
  /** How long the object is to live from this call on. */
  livesMs: number | null;
}

interface Wire {
  name?: string;
  model?: string;
  updateTime?: string;
  createTime?: string;
  expireTime?: string;
  usageMetadata?: { totalTokenCount?: Sent };
}

export const isCachedContentsPath = (path: string): boolean => /\/cachedContents(\/[^/]+)?$/.test(path);

/** Vertex puts the project and region before the name, and not always in one spelling. */
const lastStep = (name: unknown): string => String(name).replace(/.*\//, "");

export function cachedContentOf(body: Body): string | undefined {
  const name = body.string("cachedContent") ?? body.string("cached_content");
  return name && lastStep(name);
}

export function readCacheOperation({
  method,
  url,
  entry,
  startedAt,
  status,
  response,
}: Exchange): CacheOperation | null {
  if (status < 200 || status >= 300) return null;
  const wire = (tryParse(response) ?? {}) as Wire;
  const livesMs = Date.parse(wire.expireTime ?? "") - Date.parse(wire.updateTime ?? wire.createTime ?? "");
  return {
    type: method === "POST" ? "create" : method === "DELETE" ? "delete" : "update",
    name: lastStep(wire.name ?? new URL(url).pathname),
    entry,
    at: startedAt,
    model: wire.model ? lastStep(wire.model) : null,
    tokens: orZero(wire.usageMetadata?.totalTokenCount) || null,
    livesMs: Number.isNaN(livesMs) ? null : livesMs,
  };
}

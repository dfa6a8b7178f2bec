import { generatedPositionFor, isIgnored, LEAST_UPPER_BOUND, type TraceMap } from "@jridgewell/trace-mapping";
import type { Frame } from "../../core/contract/exchange.ts";
import { isLibraryUrl, originOf } from "../../ui/source/paths.ts";
import type { ChangedText, SourcePlace } from "../../ui/source/sources.ts";
import { findInsertion } from "./match.ts";
import type { PageFile } from "./page.ts";
import { mapUrlIn, type Scripts } from "./scripts.ts";
import type { Position, SourceFile } from "./source-file.ts";

/** A larger file is a bundle or data, and would take seconds to parse. */
const LARGEST_FILE = 2 ** 20;

interface AppFile {
  file: SourceFile;
  isOriginal: boolean;
  /** Where it came from, unless DevTools lists it. */
  within?: { url: string; map: TraceMap };
}

export async function builtAt(scripts: Scripts, changed: ChangedText, frames: Frame[]): Promise<SourcePlace | null> {
  // A call from another page, or from a server, was not built by this page's code.
  const callers = frames.flatMap(({ url }) => originOf(url) ?? scripts.find(url)?.url ?? []);
  const isOfThisPage = scripts.files.some(({ url }) => callers.includes(originOf(url) ?? url));
  if (!isOfThisPage) return null;

  const found = await Promise.all(scripts.files.map((file) => appFilesOf(scripts, file, callers)));
  // A module that was replaced while the page ran is listed again.
  const latest = new Map(found.flat().map((one) => [`${one.isOriginal} ${one.file.path}`, one]));
  const all = [...latest.values()].filter(({ file }) => file.text.length <= LARGEST_FILE);
  const search = (isOriginal: boolean) =>
    findInsertion(
      all.filter((one) => one.isOriginal === isOriginal).map(({ file }) => file),
      changed,
    );
  const match = search(true) ?? search(false);
  if (!match || match === "unsure") return null;

  const { file, isOriginal, within } = all.find((one) => one.file === match.file) as AppFile;
  const position = file.positionOf(match.offset);
  return {
    functionName: file.functionAt(position),
    path: file.path,
    ...position,
    target: within ? inScript(within, file.url, position) : { url: file.url, ...position },
    ...(!isOriginal && { unmapped: "no-map" }),
  };
}

async function appFilesOf(scripts: Scripts, listed: PageFile, callers: string[]): Promise<AppFile[]> {
  const { url, kind } = listed;
  if (kind === "other" || isLibraryUrl(url)) return [];
  const held = await scripts.held(url);
  if (held) {
    const named = kind === "script" ? mapUrlIn(held.text) : undefined;
    if (!named) return [{ file: held, isOriginal: kind === "original" }];
    // DevTools has read the map, and lists its originals.
    if (!named.startsWith("data:")) return [];
  } else if (kind !== "script" || !callers.includes(originOf(url) ?? url)) return [];

  const { file, map } = await scripts.load(listed);
  if (!map) return file ? [{ file, isOriginal: false }] : [];
  return map.resolvedSources.flatMap((source) => {
    const isOwn = !isLibraryUrl(source) && !isIgnored(map, source) && scripts.find(source)?.kind !== "original";
    const original = isOwn && scripts.original(map, source);
    return original ? { file: original, isOriginal: true, within: { url, map } } : [];
  });
}

function inScript(
  { url, map }: NonNullable<AppFile["within"]>,
  source: string,
  position: Position,
): SourcePlace["target"] {
  const needle = { source, line: position.line + 1, column: position.column };
  const found = [{ ...needle, bias: LEAST_UPPER_BOUND }, needle] as const;
  const { line, column } = found.map((one) => generatedPositionFor(map, one)).find(({ line }) => line !== null) ?? {};
  return line ? { url, line: line - 1, column: column ?? 0 } : undefined;
}

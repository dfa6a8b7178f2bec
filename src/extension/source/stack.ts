import { isIgnored, LEAST_UPPER_BOUND, originalPositionFor, type TraceMap } from "@jridgewell/trace-mapping";
import { groupBy } from "../../core/common/lists.ts";
import type { Frame } from "../../core/contract/exchange.ts";
import { asCaptured, isLibraryUrl, pathOf } from "../../ui/source/paths.ts";
import type { SourceFrame } from "../../ui/source/sources.ts";
import type { PageFile } from "./page.ts";
import type { Script, Scripts } from "./scripts.ts";
import type { SourceFile } from "./source-file.ts";

/** What a frame points at: a call, or a keyword at which a function waits. */
const CALL = /^((await|new|yield|for|return|const|let|var)\b|[\p{ID_Continue}$#.]*\s*(\?\.)?[(`])/u;
/** Longer than a function's name. */
const CALL_REACH = 200;

/** The same frames, each in its original file where the page's maps lead there. */
export async function mapStack(scripts: Scripts, frames: Frame[]): Promise<SourceFrame[]> {
  const mapped = new Map<Frame, SourceFrame>();
  for (const [url, inScript] of groupBy(frames, ({ url }) => url)) {
    const loaded = scripts.find(url);
    // An original may have taken over the address of a module that was replaced.
    const places = loaded && loaded.kind !== "original" ? await mapScript(scripts, loaded, inScript) : undefined;
    for (const [i, frame] of inScript.entries()) mapped.set(frame, places?.[i] ?? asCaptured(frame, "not-loaded"));
  }
  return frames.flatMap((frame) => mapped.get(frame) ?? []);
}

async function mapScript(scripts: Scripts, loaded: PageFile, frames: Frame[]): Promise<SourceFrame[]> {
  const script = await scripts.load(loaded);
  const places = frames.map((frame) => mapFrame(scripts, script, { ...frame, url: loaded.url }));
  // A script of the same name may have been built anew since the call. Its lines would then be wrong.
  const astray = frames.map((frame) => !!script.file && !isCall(script.file, frame));
  const hasChanged =
    astray.filter(Boolean).length > frames.length / 2 || places.some((place, i) => astray[i] && !place.isLibrary);
  return hasChanged ? frames.map((frame) => asCaptured(frame, "changed")) : places;
}

function isCall(file: SourceFile, frame: Frame): boolean {
  const offset = file.offsetOf(frame);
  if (offset === undefined) return false;
  const isInsideWord = /^[\w$]{2}$/.test(file.text.slice(offset - 1, offset + 1));
  return !isInsideWord && CALL.test(file.text.slice(offset, offset + CALL_REACH));
}

/** A minifier has put the function where it is called. The map then knows the call only by its arguments. */
const INLINED_CALL = /^(.\}|\}\))\([^)]/;

function originalOf(map: TraceMap, file: SourceFile | undefined, frame: Frame) {
  const offset = file?.offsetOf(frame);
  if (!file || offset === undefined) return undefined;
  const needle = { line: frame.line + 1, column: frame.column };
  const isInlined = INLINED_CALL.test(file.text.slice(offset - 2, offset + 2));
  const later = isInlined ? originalPositionFor(map, { ...needle, bias: LEAST_UPPER_BOUND }) : undefined;
  return later?.source ? later : originalPositionFor(map, needle);
}

function mapFrame(scripts: Scripts, { file, map, unmapped }: Script, frame: Frame): SourceFrame {
  const found = map && originalOf(map, file, frame);
  if (!found || found.source === null) {
    const place = { ...asCaptured(frame, unmapped ?? "no-map"), target: frame };
    // What a map leaves out is the bundler's own code.
    return map ? { ...place, isLibrary: true } : place;
  }
  const position = { line: found.line - 1, column: found.column };
  const original = scripts.original(map, found.source);
  const listed = scripts.find(found.source);
  return {
    functionName: original
      ? original.functionAt(position) || unlessMinified(frame.functionName, original)
      : frame.functionName,
    path: pathOf(found.source),
    ...position,
    // DevTools cannot open an original that has its script's address, as in Vite's development server.
    target: listed?.kind === "original" ? { url: listed.url, ...position } : frame,
    isLibrary: isLibraryUrl(found.source) || isLibraryUrl(frame.url) || isIgnored(map, found.source),
  };
}

/** Minifiers make names no longer than this. */
const MINIFIED_LENGTH = 3;

const unlessMinified = (name: string, { text }: SourceFile) =>
  name.length > MINIFIED_LENGTH && text.includes(name) ? name : "";

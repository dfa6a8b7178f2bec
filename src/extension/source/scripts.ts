import { FlattenMap, type TraceMap } from "@jridgewell/trace-mapping";
import { keepScriptUrl } from "../../capture/har/initiator.ts";
import { getOrAdd } from "../../core/common/lists.ts";
import { fromBase64, fromUtf8 } from "../../core/common/text.ts";
import { isLibraryUrl, originOf } from "../../ui/source/paths.ts";
import type { Unmapped } from "../../ui/source/sources.ts";
import type { Page, PageFile } from "./page.ts";
import { SourceFile } from "./source-file.ts";

/** A script, with its source map or the reason why there is none. */
export type Script = { file?: SourceFile } & (
  | { map: TraceMap; unmapped?: never }
  | { map?: never; unmapped: Unmapped }
);

const MAP_COMMENT = /(?:^|[\s;}])\/\/[#@] sourceMappingURL=([^\s"'`]+)[ \t]*$/gm;

export const mapUrlIn = (script: string): string | undefined => [...script.matchAll(MAP_COMMENT)].at(-1)?.[1];

/** The page's files at one moment. Each is read once, and only if it is asked for. */
export class Scripts {
  readonly #page: Page;
  readonly #byStoredUrl: Map<string, PageFile>;
  readonly #origins: Set<string | undefined>;
  readonly #held = new Map<string, Promise<SourceFile | undefined>>();
  readonly #scripts = new Map<string, Promise<Script>>();
  readonly #originals = new WeakMap<TraceMap, Map<string, SourceFile | null>>();

  constructor(
    page: Page,
    readonly files: PageFile[],
  ) {
    this.#page = page;
    this.#byStoredUrl = new Map(files.map((file) => [keepScriptUrl(file.url), file]));
    // A map may name any host for its originals, and the page has loaded nothing from there.
    this.#origins = new Set(files.filter(({ kind }) => kind !== "original").map(({ url }) => originOf(url)));
  }

  /** A stored address has lost its query, so the file is looked for among those of the page. */
  find(url: string): PageFile | undefined {
    const stored = keepScriptUrl(url);
    return stored ? this.#byStoredUrl.get(stored) : undefined;
  }

  /** A file as DevTools holds it, which costs no request. */
  held(url: string): Promise<SourceFile | undefined> {
    return getOrAdd(this.#held, url, async () => {
      const text = await this.#page.textOf(url);
      return text === undefined ? undefined : new SourceFile(url, text);
    });
  }

  load(script: PageFile): Promise<Script> {
    return getOrAdd(this.#scripts, script.url, () => this.#load(script));
  }

  /** Null where the map leaves the text out. */
  original(map: TraceMap, url: string): SourceFile | null {
    const known = getOrAdd(this.#originals, map, () => new Map<string, SourceFile | null>());
    return getOrAdd(known, url, () => {
      const text = map.sourcesContent?.[map.resolvedSources.indexOf(url)];
      return typeof text === "string" ? new SourceFile(url, text) : null;
    });
  }

  async #load({ url, kind }: PageFile): Promise<Script> {
    const held = await this.held(url);
    // To ask again for anything but a script could repeat what it did. In Chromium it would replace the file in Sources.
    const mayFetch = !held && kind === "script" && originOf(url);
    const served = mayFetch ? await this.#page.fetch(url) : undefined;
    const file = served ? new SourceFile(url, served.text) : held;
    if (kind === "document") return { file, unmapped: "no-map" };
    if (!file) return { unmapped: mayFetch ? "unreadable" : "not-loaded" };

    const mapUrl = mapUrlIn(file.text) ?? (served ? served.mapUrl : await this.#page.mapHeaderOf(url));
    if (!mapUrl) return { file, unmapped: "no-map" };
    const map = await this.#readMap(mapUrl, url).catch(() => "bad-map" as const);
    return typeof map === "string" ? { file, unmapped: map } : { file, map };
  }

  async #readMap(mapUrl: string, scriptUrl: string): Promise<TraceMap | Unmapped> {
    if (mapUrl.startsWith("data:")) return new FlattenMap(inlineText(mapUrl), scriptUrl);
    const { href } = new URL(mapUrl, scriptUrl);
    if (!originOf(href)) return "unreadable";
    if (!this.#origins.has(originOf(href))) return "other-host";
    const fetched = await this.#page.fetch(href);
    if (!fetched) return "unreadable";
    const map = new FlattenMap(fetched.text, href);
    return (await this.#isNewerThanPage(map)) ? "rebuilt" : map;
  }

  /** DevTools read the map when the script loaded, and a build may have replaced it on the server since. */
  async #isNewerThanPage(map: TraceMap): Promise<boolean> {
    const differs = async (source: string) => {
      const listed = isLibraryUrl(source) ? undefined : this.find(source);
      const [then, now] = [listed?.kind === "original" && (await this.held(listed.url)), this.original(map, source)];
      return Boolean(then && now && then.text !== now.text);
    };
    return (await Promise.all(map.resolvedSources.map(differs))).includes(true);
  }
}

function inlineText(dataUrl: string): string {
  const comma = dataUrl.indexOf(",");
  const data = dataUrl.slice(comma + 1);
  return dataUrl.slice(0, comma).endsWith(";base64") ? fromUtf8(fromBase64(data)) : decodeURIComponent(data);
}

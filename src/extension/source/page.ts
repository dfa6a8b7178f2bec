/** What can be had of the inspected page's code without a permission. */
export interface Page {
  files(): Promise<PageFile[]>;
  /** A file's text as DevTools holds it. Firefox holds none. */
  textOf(url: string): Promise<string | undefined>;
  /** A file's `SourceMap` header, if DevTools saw it load. */
  mapHeaderOf(url: string): Promise<string | undefined>;
  /** Has the page fetch a file. Undefined if it may not, or if the server does not give it. */
  fetch(url: string): Promise<Fetched | undefined>;
}

export interface PageFile {
  url: string;
  /** An `original` is a file that DevTools has found in a source map. */
  kind: "document" | "script" | "original" | "other";
}

export interface Fetched {
  text: string;
  /** The `SourceMap` header. */
  mapUrl: string | null;
}

import type { Frame } from "../../core/contract/exchange.ts";
import type { ChangedText, SourceFrame, SourcePlace } from "../../ui/source/sources.ts";
import { builtAt } from "./built-at.ts";
import type { Page } from "./page.ts";
import { Scripts } from "./scripts.ts";
import { mapStack } from "./stack.ts";

/** Finds places in a page's code, and keeps what it has read until that code changes. */
export class SourceFinder {
  readonly #page: Page;
  #read?: { key: string; scripts: Scripts };

  constructor(page: Page) {
    this.#page = page;
  }

  async stack(frames: Frame[]): Promise<SourceFrame[]> {
    return mapStack(await this.#scripts(), frames);
  }

  async builtAt(changed: ChangedText, frames: Frame[]): Promise<SourcePlace | null> {
    return builtAt(await this.#scripts(), changed, frames);
  }

  /** For a script that may have been loaded again under the same address. */
  forget(): void {
    this.#read = undefined;
  }

  async #scripts(): Promise<Scripts> {
    const files = await this.#page.files();
    const key = files.flatMap(({ url, kind }) => (kind === "other" ? [] : url)).join();
    if (this.#read?.key !== key) this.#read = { key, scripts: new Scripts(this.#page, files) };
    return this.#read.scripts;
  }
}

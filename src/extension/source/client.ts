import { proxy, type Remote, wrap } from "comlink";
import type { Sources } from "../../ui/source/sources.ts";
import { onNavigated, onResourceAdded, openResource } from "../devtools-api.ts";
import type { SourceFinder } from "./finder.ts";
import { InspectedPage, kindOf } from "./inspected-page.ts";

/** Maps of many megabytes are read on a thread of their own, which starts when it is first needed. */
export function pageSources(): Sources {
  let started: Promise<Remote<SourceFinder>> | undefined;
  const finder = () => {
    started ??= startFinder();
    return started;
  };
  return {
    stack: async (frames) => (await finder()).stack(frames),
    builtAt: async (changed, frames) => (await finder()).builtAt(changed, frames),
    open: openResource && (({ url, line, column }) => openResource?.(url, line, column)),
  };
}

async function startFinder(): Promise<Remote<SourceFinder>> {
  const Finder = wrap<typeof SourceFinder>(new Worker("/source-worker.js", { type: "module" }));
  const finder = await new Finder(proxy(new InspectedPage()));
  onNavigated.addListener(() => finder.forget());
  onResourceAdded?.addListener((resource) => kindOf(resource) !== "other" && finder.forget());
  return finder;
}

import { nth } from "../common/lists.ts";
import { placeOfEdit } from "../relate/compare/change.ts";
import type { Cause, Fault, Scene } from "./cause.ts";
import { historyCompacted } from "./content/history-compacted.ts";
import { historyEdited } from "./content/history-edited.ts";
import { historyInserted } from "./content/history-inserted.ts";
import { historyCleared, historyPruned } from "./content/history-pruned.ts";
import { historyReordered } from "./content/history-reordered.ts";
import { historyTrimmed } from "./content/history-trimmed.ts";
import { idsChanged } from "./content/ids-changed.ts";
import { invisibleChange } from "./content/invisible-change.ts";
import { keyOrder } from "./content/key-order.ts";
import { mediaChanged } from "./content/media-changed.ts";
import { movingInjection } from "./content/moving-injection.ts";
import { reasoningDropped, reasoningStripped } from "./content/reasoning-dropped.ts";
import { staticAfterDynamic } from "./content/static-after-dynamic.ts";
import { systemEdited } from "./content/system-edited.ts";
import { toolsChanged } from "./content/tools-changed.ts";
import { toolsReordered } from "./content/tools-reordered.ts";
import { volatileValue } from "./content/volatile-value.ts";
import { breakpointMisplaced } from "./markers/breakpoint-misplaced.ts";
import { lookbackExceeded } from "./markers/lookback-exceeded.ts";
import { noBreakpoint } from "./markers/no-breakpoint.ts";
import { providerMiss } from "./neither/provider-miss.ts";
import { unexplained } from "./neither/unexplained.ts";
import { modelChanged } from "./settings/model-changed.ts";
import { parameterChanged } from "./settings/parameter-changed.ts";
import { routingKeyChanged } from "./settings/routing-key-changed.ts";
import { stillMatters } from "./settings/setting.ts";
import { upstreamChanged } from "./settings/upstream-changed.ts";
import { concurrentStart } from "./timing/concurrent-start.ts";
import { expired } from "./timing/expired.ts";
import { rateOverflow } from "./timing/rate-overflow.ts";

/** In order of precedence: each edit goes to the first cause that claims it, and later causes see what earlier ones found. */
export const VISIBLE_CAUSES: Cause[] = [
  historyCompacted,
  mediaChanged,
  idsChanged,
  reasoningDropped,
  keyOrder,
  invisibleChange,
  movingInjection,
  volatileValue,
  toolsReordered,
  toolsChanged,
  historyPruned,
  staticAfterDynamic,
  systemEdited,
  historyReordered,
  historyTrimmed,
  historyInserted,
  historyEdited,
  modelChanged,
  upstreamChanged,
  routingKeyChanged,
  parameterChanged,
];

/** These rest on the reported usage, so they are never given as predictions. */
export const INFERRED_CAUSES: Cause[] = [
  noBreakpoint,
  breakpointMisplaced,
  lookbackExceeded,
  expired,
  concurrentStart,
  historyCleared,
  reasoningStripped,
  rateOverflow,
  unexplained,
  providerMiss,
];

/** The faults of one request, in cache order. A cause that throws costs only its own finding. */
export function diagnose(view: Omit<Scene, "open" | "found">, causes: Cause[]): Fault[] {
  const scene: Scene = { ...view, open: view.alignment.edits, found: [] };
  for (const { id, remedy, find } of causes) {
    try {
      const sighting = find(scene);
      if (!sighting) continue;
      const claimed = new Set(sighting.shares ? [] : sighting.edits);
      scene.open = scene.open.filter((edit) => !claimed.has(edit));
      const fault = { ...sighting, id, remedy };
      if (!fault.edits || !scene.step.usage || costsTokens(fault, scene)) scene.found.push(fault);
    } catch {
      scene.step.damaged = true;
    }
  }
  const stopsRead = scene.found.some((fault) => fault.edits && !wasReadPast(fault, scene));
  const firm = scene.found.filter(
    (fault) => !fault.doubtful && !(stopsRead && fault.edits && wasReadPast(fault, scene)),
  );
  const place = ({ edits }: Fault) => (edits?.[0] ? view.alignment.edits.indexOf(edits[0]) : -1);
  return (firm.length ? firm : scene.found.slice(0, 1))
    .sort((a, b) => a.position - b.position || place(a) - place(b))
    .map((fault) => withExample(fault, scene));
}

/** An edit with little repeated after it, and no entry ending after it, cannot be why tokens were lost. */
function costsTokens({ position, edits }: Fault, scene: Scene): boolean {
  const { step, parent, shortfall, lookup } = scene;
  const { before = 0, after = 0 } = edits?.[0] ?? {};
  // A request that returns to an older text meets that text's entry.
  if ((lookup.sent?.end ?? 0) > after && !stillMatters(scene, () => false)) return false;
  const hasBreakpoints = step.call.rules.entries === "breakpoints" || Boolean(parent.usage?.write);
  const losesEntry = hasBreakpoints && parent.markers.some(({ end }) => end > before);
  const readable = losesEntry
    ? nth(parent.tokens.at, parent.markers.findLast(({ end }) => end <= before)?.end ?? 0)
    : position;
  return step.repeated - readable > Math.min(shortfall, step.lostTokens ?? 0) / 4;
}

/** An edit that the provider read well past is not to blame when a later one stopped the read. */
const wasReadPast = ({ position }: Fault, { read, shortfall }: Scene): boolean => read > position * 1.3 + shortfall;

function withExample(fault: Fault, { step, alignment }: Scene): Fault {
  const [edit] = fault.edits ?? [];
  if (!edit) return fault;
  return {
    ...fault,
    example: { id: step.call.id, ...placeOfEdit(alignment, edit) },
  };
}

import { proxy, wrap } from "comlink";
import type { SessionService } from "../ui/host.ts";

/** Starts the analysis thread. */
export function startWorker(name?: string): SessionService {
  const worker = new Worker("/worker.js", { type: "module", name });
  worker.onerror = ({ message }) => reportError(new Error(`The analysis failed: ${message ?? "it did not start."}`));
  const remote = wrap<SessionService>(worker);
  let openings = 0;
  return {
    open(sessionId, onUpdate) {
      const opening = ++openings;
      // Updates of the session before may still be on their way.
      return remote.open(
        sessionId,
        proxy((update) => {
          if (opening === openings) onUpdate(update);
        }),
      );
    },
    details: (id) => remote.details(id),
    compare: (id, againstId) => remote.compare(id, againstId),
    render: (format, options) => remote.render(format, options),
    brief: (request) => remote.brief(request),
    clues: (subject) => remote.clues(subject),
    forecasts: (name, taken) => remote.forecasts(name, taken),
    stepDiff: (name, step) => remote.stepDiff(name, step),
    saveSession: () => remote.saveSession(),
    fixedRequests: (name) => remote.fixedRequests(name),
    watchSessions: (onChange) => remote.watchSessions(proxy((list) => void onChange(list))),
    overviewOf: (sessionId) => remote.overviewOf(sessionId),
    rename: (sessionId, name) => remote.rename(sessionId, name),
    remove: (sessionIds) => remote.remove(sessionIds),
    importFile: (file, onProgress) =>
      remote.importFile(
        file,
        proxy((share) => void onProgress(share)),
      ),
    cancelImport: () => remote.cancelImport(),
    prices: () => remote.prices(),
    changePrices: (changed, removed) => remote.changePrices(changed, removed),
  };
}

import { proxy, wrap } from "comlink";
import type { SessionService } from "../ui/host.ts";

/** Starts the analysis thread. */
export function startWorker(): SessionService {
  const remote = wrap<SessionService>(new Worker("/worker.js", { type: "module" }));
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
    saveSession: () => remote.saveSession(),
    watchSessions: (onChange) => remote.watchSessions(proxy((sessions) => void onChange(sessions))),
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
    setPrices: (prices) => remote.setPrices(prices),
  };
}

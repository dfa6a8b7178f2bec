import { expose } from "comlink";
import { checkPrices } from "../core/contract/prices.ts";
import { answerOf } from "../core/read/answer.ts";
import { briefOf } from "../export/brief.ts";
import { cluesOf } from "../export/brief-subject.ts";
import { envelopeOf, fixedExchanges } from "../export/fixed.ts";
import { harParts } from "../export/har.ts";
import { renderReport } from "../export/render.ts";
import { changePrices, readPrices } from "../store/prices.ts";
import { removeSessions, renameSession } from "../store/sessions.ts";
import { TimeSlice } from "../store/time.ts";
import type { SessionService } from "../ui/host.ts";
import { importFile } from "./import.ts";
import { OpenSessions } from "./open-sessions.ts";
import { watchSessions } from "./session-list.ts";
import { diffOfStep } from "./step-diff.ts";

const opened = new OpenSessions();
let importing = new AbortController();

const service: SessionService = {
  open: (sessionId, onUpdate) => opened.open(sessionId, onUpdate),

  async details(id) {
    const exchange = opened.current.exchange(id);
    return {
      exchange: { ...exchange, body: String(exchange.body) },
      blocks: opened.current.analysis.blocks(id),
      answer: answerOf(exchange),
    };
  },

  compare: async (id, againstId) => opened.current.analysis.compare(id, againstId),

  async render(format, { quoting, title }) {
    const { analysis, planner } = opened.current;
    return new Blob([renderReport(await planner.run(analysis.reportSteps(quoting)), format, { title })]);
  },

  brief: async (request) => briefOf(opened.current, request),
  clues: async (subject) => cluesOf(opened.current, subject),

  forecasts: async (name, taken) =>
    taken.map((_, index) => opened.current.planner.latest.fixes.forecast(name, taken.slice(0, index + 1))),

  async stepDiff(name, step) {
    const session = opened.current;
    const preview = session.planner.latest.fixes.preview(name, step);
    return preview && diffOfStep(preview, session.exchange(preview.after.id));
  },

  saveSession: () => toBlob(harParts(opened.current.exchanges(), opened.current.notices)),

  async fixedRequests(name) {
    const session = opened.current;
    const { fixes } = await session.planner.current();
    const exchanges = fixedExchanges(fixes.requests(name), (id) => envelopeOf(session.exchange(id)));
    return toBlob(harParts(exchanges, session.notices));
  },

  watchSessions: (onChange) => watchSessions(opened, onChange),
  overviewOf: (sessionId) => opened.use(sessionId, async ({ planner }) => (await planner.current()).overview),
  rename: renameSession,
  remove: removeSessions,

  importFile(file, onProgress) {
    importing = new AbortController();
    return importFile(file, onProgress, importing.signal);
  },

  cancelImport: async () => importing.abort(),
  prices: readPrices,
  changePrices: async (changed, removed) => changePrices(checkPrices(changed), removed),
};

/** Streams the parts, which together may be larger than any string. */
function toBlob(parts: Iterable<string>): Promise<Blob> {
  const iterator = parts[Symbol.iterator]();
  const encoder = new TextEncoder();
  const slice = new TimeSlice();
  const stream = new ReadableStream({
    async pull(controller) {
      if (slice.over) await slice.next();
      const part = iterator.next();
      if (part.done) controller.close();
      else controller.enqueue(encoder.encode(part.value));
    },
  });
  return new Response(stream, { headers: { "content-type": "application/json" } }).blob();
}

// The panel shows a worker's errors, but hears nothing of its rejections.
addEventListener("unhandledrejection", ({ reason }) => reportError(reason));

expose(service);

import type { Exchange } from "../core/contract/exchange.ts";
import type { CustomPrices } from "../core/contract/prices.ts";
import type { Quoting } from "../core/contract/quote.ts";
import type { Forecast, Overview, RequestReport, Totals } from "../core/contract/report.ts";
import type { BlockView, Comparison, PlanName, Span } from "../core/contract/views.ts";
import type { BriefRequest } from "../export/brief.ts";
import type { Clues, Subject } from "../export/brief-subject.ts";
import type { ReportFormat } from "../export/render.ts";
import type { Sources } from "./source/sources.ts";

export type { ReportFormat };

/** All that the UI knows of where it runs. */
export interface Host {
  service: SessionService;
  capture: Capture;
  /** Absent where no page is inspected. */
  sources?: Sources;
}

/** Stored sessions and their analysis. Runs off the panel's thread; failures reject with words for the user. */
export interface SessionService {
  /** Opens a session, closing the one before, and follows it as it grows. */
  open(sessionId: string, onUpdate: (update: Update) => void): Promise<void>;
  details(id: string): Promise<Details>;
  compare(id: string, againstId: string): Promise<Comparison>;
  render(format: ReportFormat, options: { quoting: Exclude<Quoting, "unmasked">; title?: string }): Promise<Blob>;
  /** A finding as Markdown that is safe to share, unlike the findings that the panel holds. */
  brief(request: BriefRequest): Promise<string>;
  clues(subject: Subject): Promise<Clues>;
  /** The session after each of these steps of the latest plan, with the others left out. */
  forecasts(name: PlanName, taken: number[]): Promise<Forecast[]>;
  /** What a step does to the request that gains most by it. Null if it changes none. */
  stepDiff(name: PlanName, step: number): Promise<StepDiff | null>;
  /** The requests as a plan would have sent them, as HAR. */
  fixedRequests(name: PlanName): Promise<Blob>;
  /** The open session as HAR, with whole prompts and any calls that could not be stored. */
  saveSession(): Promise<Blob>;
  /** Calls back now, and whenever any window changes the list. Newest first. */
  watchSessions(onChange: (list: SessionList) => void): Promise<void>;
  overviewOf(sessionId: string): Promise<Overview>;
  rename(sessionId: string, name: string): Promise<void>;
  /** Returns the ids that it left alone because a window is recording into them. */
  remove(sessionIds: string[]): Promise<string[]>;
  /** Gives the new session's id, or null when cancelled, leaving nothing stored. */
  importFile(file: File, onProgress: (share: number) => void): Promise<string | null>;
  cancelImport(): Promise<void>;
  prices(): Promise<CustomPrices>;
  /** Leaves the prices of all other models as they are stored. */
  changePrices(changed: CustomPrices, removed: string[]): Promise<void>;
}

/** Rows come in small batches and at once; the overview follows when the rows are done. */
export type Update =
  /** Replaces every row from index `from` on. */
  | { type: "rows"; from: number; rows: RequestReport[] }
  | { type: "overview"; overview: Overview }
  | { type: "error"; message: string };

export interface Details {
  exchange: Exchange;
  /** Empty for an unreadable call. */
  blocks: BlockView[];
  /** Reassembled from the stream; or the provider's error message. */
  answer: string;
}

export interface StepDiff {
  /** The request's row. */
  number: number;
  /** The headers, if they change, and then the body. */
  parts: JsonPart[];
}

/** Whole lines of indented JSON: unchanged, or before and after. Where both sides have text, `spans` say where it differs. */
export type JsonPart = { same: string } | { place: string; before: string; after: string; spans: Span[] };

export interface SessionList {
  sessions: SessionInfo[];
  /** Why the stored sessions could not be read. */
  failure: string | null;
}

export interface SessionInfo {
  id: string;
  name: string;
  startedAt: number;
  storedBytes: number;
  /** Null until the session has been analysed once. */
  totals: Totals | null;
}

/** The live session of this window. */
export interface Capture {
  /** Calls back now, and on every change. */
  watch(onChange: (state: CaptureState) => void): void;
  setPaused(paused: boolean): void;
  /** Starts a new session and deletes nothing. */
  startNew(): void;
  /** Takes the address that `coldbyte record` printed; rejects with words for the user. */
  connectRecorder(address: string): Promise<void>;
  disconnectRecorder(): void;
}

export interface CaptureState {
  sessionId: string;
  /** False on the extension's own page, which inspects no tab. */
  inspecting: boolean;
  paused: boolean;
  /** Requests seen that were not LLM calls. */
  otherRequests: number;
  /** Calls of this session that have been sent and have not ended. */
  pending: PendingCall[];
  /** Calls that are shown and could not be stored: why, and in which sessions. */
  unsaved: { count: number; reason: string; sessionIds: string[] } | null;
  /** The last thing that went wrong in capture. */
  failure: string | null;
  /** False while the extension cannot get into the inspected page. */
  pageReached: boolean;
  recorder: "off" | "connected" | "reconnecting";
  /** Why the last attempt to reconnect failed. */
  recorderProblem: string | null;
  /** The recorder's earlier calls that were not stored again, and the session that has the last of them. */
  storedElsewhere: { count: number; sessionId: string } | null;
}

export interface PendingCall {
  /** The id that its row will have. */
  id: string;
  /** Its model, or its host. */
  label: string;
}

import type { Headers } from "../../contract/exchange.ts";
import type { Body } from "../body/body.ts";
import type { Layout } from "../prompt/prompt.ts";
import type { Event } from "./events.ts";
import type { Counts } from "./usage.ts";

export interface Request {
  path: string;
  headers: Headers;
  body: Body;
  /** The format of the response, once it is known. It settles requests that fit two formats. */
  answeredIn?: string;
}

/** How one wire format spells a request. */
export interface Format {
  api: string;
  /** Paths that are the provider's own. The group, if any, is the model. */
  path?: RegExp;
  /** Whether the body has this format's shape, on whatever path. */
  recognises(request: Request): boolean;
  layout: Layout;
  /** The body holds the prompt as the model gets it, even when an app passes it on. */
  isFinal?: boolean;
  /** History that the provider holds, which the body names instead of repeating. */
  continues?(body: Body): Continuation | undefined;
}

export interface Continuation {
  /** A response's id, or the name of a conversation that the provider keeps. */
  id: string;
  by: "response" | "conversation";
  /** Tools and the system prompt carry over too, where the request leaves them out. */
  inherits?: boolean;
}

/** Reads a response, or gives null if it is in another format. An app may answer in a format other than the request's. */
export type ReplyReader = (events: Event[], headers: Headers) => Reply | null;

export interface Reply {
  answer: string;
  /** How much of its start is reasoning, from a server whose cache holds answers. */
  thoughtLength?: number;
  /** The last event arrived. */
  finished: boolean;
  usage: Counts | null;
  id?: string;
  model?: string;
  /** The usage sums several passes on the provider's side. */
  severalPasses?: boolean;
  /** The provider cleared old content from the history before it answered. */
  clearedHistory?: boolean;
  /** Passes by another model, which are billed and are not in `usage`. */
  otherPasses?: { role: "Advisor" | "Fallback"; model: string; usage: Counts }[];
  /** What is paid for, where that is not `usage`. */
  billed?: Counts | null;
  /** A background response that has yet to be fetched. */
  queued?: boolean;
  webSearches?: number;
  costUsd?: number;
  serviceTier?: string;
  speed?: string;
  region?: string;
  /** The host that a gateway chose. */
  upstream?: string;
  /** The server software, where the response gives it away. */
  engine?: string;
  diagnosis?: string;
  /** An app's own protocol, which shows that its server stands in between. */
  fromApp?: boolean;
}

export const CALL_MARK = "\n→ ";

/** How a tool call reads in a reassembled answer. Streamed arguments follow it. */
export const callText = (name: string | undefined, input?: unknown): string =>
  name
    ? `${CALL_MARK}${name} ${typeof input === "string" ? input : input && Object.keys(input).length ? JSON.stringify(input) : ""}`
    : "";

import type { Rules } from "../rules.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

/** The settings that any row reads. */
export const DECIDING = [
  "prompt_cache_retention",
  "reasoning.context",
  "prompt_cache_options.mode",
  "thinking.clear_thinking",
] as const;

/** What a row is matched against. Model names are lower case, with dashes for dots. `setting` reads the request body. */
export interface Target {
  model: string;
  host: string;
  api: string;
  engine: string | undefined;
  hasMarkers: boolean;
  setting(path: (typeof DECIDING)[number]): string | undefined;
}

type Test = (target: Target) => boolean;

/** Every row that matches applies, and later rows win. */
export type Row = [matches: Test, rules: Partial<Rules>];

export const model =
  (pattern: RegExp): Test =>
  (target) =>
    pattern.test(target.model);
export const host =
  (pattern: RegExp): Test =>
  (target) =>
    pattern.test(target.host);
export const both =
  (...tests: Test[]): Test =>
  (target) =>
    tests.every((test) => test(target));
export const isResponses: Test = (target) => target.api === "openai-responses";

export const minimum = (tokens: number): Partial<Rules> => ({ minimum: tokens, minimumKnown: true });

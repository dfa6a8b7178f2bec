import { getOrAdd } from "../common/lists.ts";
import { CLAUDE } from "./rows/claude.ts";
import { GEMINI } from "./rows/gemini.ts";
import { GENERAL } from "./rows/general.ts";
import { LOCAL } from "./rows/local.ts";
import { OPENAI } from "./rows/openai.ts";
import { OTHERS } from "./rows/others.ts";
import type { Row, Target } from "./rows/row.ts";
import { DECIDING } from "./rows/row.ts";
import type { Rules } from "./rules.ts";

export { GENERAL };

/** When the rules were last checked. docs/providers.md lists their sources. */
export const RULES_DATE = "2027-01-04";

/** A local server answers to any model name, so what it says of itself comes last. */
const TABLE: Row[] = [...CLAUDE, ...OPENAI, ...GEMINI, ...OTHERS, ...LOCAL];

/** A session has a few kinds of call. This many are a sign of names that are made up for each. */
const MOST_KNOWN = 1000;
const known = new Map<string, Rules>();

export function rulesFor(target: Target): Rules {
  const { model, host, api, engine, hasMarkers, setting } = target;
  if (known.size > MOST_KNOWN) known.clear();
  return getOrAdd(known, [model, host, api, engine, hasMarkers, ...DECIDING.map(setting)].join("\n"), () => {
    const named = { ...target, model: plainModelName(model) };
    return Object.assign({}, GENERAL, ...TABLE.filter(([matches]) => matches(named)).map(([, rules]) => rules));
  });
}

/** "anthropic/claude-sonnet-4.6" and "us.anthropic.claude-sonnet-4-6" then read alike. */
export const plainModelName = (name: string): string => name.toLowerCase().replaceAll(".", "-");

export const shortfallOf = ({ shortfall }: Rules, tokens: number): number =>
  shortfall < 1 ? Math.max(shortfall * tokens, GENERAL.shortfall) : shortfall;

import { median, nth } from "../../common/lists.ts";
import { count } from "../../common/words.ts";
import type { Pattern } from "./pattern.ts";
import { patternFinding } from "./pattern.ts";

/** Requests that were seen whole and are billed for far more than they hold. */
export const hiddenPrompt: Pattern = (session) => {
  const members = session.filter(({ turn }) => !turn.call.partial && nth(turn.tokens.at, 0) > 0);
  const [first] = members;
  if (!first) return [];
  return [
    patternFinding("hidden-prompt", members, {
      title: "Billed for a prompt that was not sent",
      what: `Each request is counted about ${count(median(members.map(({ turn }) => nth(turn.tokens.at, 0))))} tokens more than its text can hold, so ${first.row.host} adds a prompt of its own.`,
      fix: "Ask the relay what it adds, or send one request straight to the provider and compare the counts.",
    }),
  ];
};

import { defineCause } from "../cause.ts";
import { tooManyBreakpoints } from "./too-many-breakpoints.ts";

const CACHING_FIELD = /cache_control|cachePoint|cached_?content|prompt_cache_(?:breakpoint|options|retention|key)/i;

const FIXES: [error: RegExp, fix: string][] = [
  [/empty/i, "Put the marker on the last block that holds text, and send no empty text block."],
  [/1h.*after.*5m/i, "Give every marker the same ttl, or put the 1-hour ones first."],
  [/thinking/i, "Put the marker on the block after the thinking, which cannot carry one."],
];

export const cacheFieldRefused = defineCause({
  id: "cache-field-refused",
  family: "breakpoints",
  needs: "refusal",
  givesWayTo: [tooManyBreakpoints],
  remedies: ["breakpoints"],
  find({ turn: { call } }) {
    const { error = "" } = call.reply;
    const [field] = CACHING_FIELD.exec(error) ?? [];
    return field && (call.status === 400 || call.status === 422) ? { position: 0, field, error } : undefined;
  },
  describe: ({ field, error }) => ({
    title: "Caching field refused",
    what: `The request was refused for its ${field}.`,
    quote: [{ text: error, is: "error" }],
    fix: FIXES.find(([words]) => words.test(error))?.[1] ?? `Change or leave out ${field} where the error points.`,
  }),
});

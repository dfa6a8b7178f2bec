import type { Step } from "../../step.ts";
import type { Fault } from "../cause.ts";

const CACHING_FIELD = /cache_control|cachePoint|cached_?content|prompt_cache_(?:breakpoint|options|retention|key)/i;

/** For a refused request. */
export function cacheFieldRefused({ call }: Step): Fault[] {
  const { error = "" } = call.reply;
  const [field] = CACHING_FIELD.exec(error) ?? [];
  if (!field || (call.status !== 400 && call.status !== 422)) return [];
  return [
    {
      id: "cache-field-refused",
      remedy: "keep-prefix",
      position: 0,
      title: "Caching field refused",
      what: `The request was refused for its ${field}.`,
      quote: [{ text: error, is: "error" }],
      fix: `Change or leave out ${field} where the error points.`,
    },
  ];
}

import { InputError } from "../capture/input-error.ts";
import type { Quoting } from "../core/contract/quote.ts";

export const QUOTING_OPTIONS = { "no-excerpts": { type: "boolean" }, "full-excerpts": { type: "boolean" } } as const;

export const QUOTING_HELP = `  --full-excerpts       Quote the text around each change, which may be private.
                        By default, only dates, counters and tool names are
  --no-excerpts         Leave out all prompt text`;

export function quotingOf(values: {
  "no-excerpts"?: boolean;
  "full-excerpts"?: boolean;
}): Exclude<Quoting, "unmasked"> {
  if (values["no-excerpts"] && values["full-excerpts"])
    throw new InputError("Choose --no-excerpts or --full-excerpts, not both.");
  return values["no-excerpts"] ? "none" : values["full-excerpts"] ? "full" : "safe";
}

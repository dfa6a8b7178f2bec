import { nth } from "../../common/lists.ts";
import type { Step } from "../../step.ts";
import type { Scene } from "../cause.ts";

/**
 * Whether a difference from the parent still costs something. It does not when an older request
 * without that difference had sent as much, since this request then meets that one's entry.
 */
export function stillMatters({ step, lookup, read, shortfall }: Scene, differs: (other: Step) => boolean): boolean {
  const { sent } = lookup;
  if (!sent || differs(sent.by)) return true;
  const older = nth(step.tokens.at, sent.end);
  // A miss that did read the older entry lost what was added since, however little.
  return step.repeated - older > shortfall || (step.verdict === "miss" && older - read <= shortfall);
}

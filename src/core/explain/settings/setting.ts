import { nth } from "../../common/lists.ts";
import type { Turn } from "../../relate/turn.ts";
import type { Evidence } from "../cause.ts";

/**
 * Whether a difference from the parent still costs something. It does not when an older request
 * without that difference had sent as much, since this request then meets that one's entry.
 */
export function stillMatters(
  { turn, read, shortfall, lostTokens }: Evidence,
  differs: (other: Turn) => boolean,
): boolean {
  const { sent } = turn;
  if (!sent || differs(sent.by)) return true;
  const older = nth(turn.tokens.at, sent.end);
  // A miss that did read the older entry lost what was added since, however little.
  return turn.repeated - older > shortfall || (Boolean(lostTokens) && older - read <= shortfall);
}

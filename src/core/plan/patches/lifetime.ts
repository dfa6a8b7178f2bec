import { longLifetimeAdvice } from "../../providers/rules.ts";
import { isLong } from "../../relate/markers.ts";
import type { Turn } from "../../relate/turn.ts";
import type { Draft } from "../../simulate/draft.ts";
import type { Billed } from "../bill.ts";
import type { Patch, Patcher, SessionChoice } from "../patch.ts";

/** The lifetime is set in code, so it changes for every request that one agent makes to one model. */
const placeOf = ({ agent, call }: Turn) => `${agent} ${call.model}`;

/** Gives the long lifetime to the first `long` breakpoints of each request, and the usual one to the rest. */
function lifetimePatch(members: Billed[], long: number, sentence: string): Patch {
  const places = new Set(members.map(({ turn }) => placeOf(turn)));
  const offer = ({ turn }: Draft) => (places.has(placeOf(turn)) ? turn.call.rules.longLifetime : undefined);
  return {
    safe: true,
    sentence,
    lifetimes: ({ draft, markers }) => {
      const { ttl, field } = offer(draft) ?? {};
      // Long breakpoints must come before short ones.
      return ttl
        ? markers.map((marker, i) => ({ ...marker, ttl: i < long || (field && long) ? ttl : undefined }))
        : markers;
    },
  };
}

export const longerLifetime: Patcher = ({ members, exampleIn: { turn } }) => {
  const { longLifetime: offer } = turn.call.rules;
  if (!offer || turn.call.partial) return [];
  const all = lifetimePatch(members, Number.POSITIVE_INFINITY, `To span the pauses, ${longLifetimeAdvice(offer)}.`);
  const first = (long: number) =>
    lifetimePatch(
      members,
      long,
      `To span the pauses, add ttl: "${offer.ttl}" to the first ${long > 1 ? `${long} breakpoints` : "breakpoint"} of each request.`,
    );
  return offer.field ? [all] : [all, first(1), first(2)];
};

/** Fewer pauses than this say little about the next one. */
const MIN_REQUESTS = 4;

export function shorterLifetime(session: Billed[]): SessionChoice<"lifetime-too-long"> | undefined {
  const members = session.filter(
    ({ turn }) => turn.usage && !turn.call.partial && turn.markers.some(({ ttl }) => ttl !== "long" && isLong({ ttl })),
  );
  if (members.length < MIN_REQUESTS) return undefined;
  return {
    about: "lifetime-too-long",
    members,
    patches: [
      lifetimePatch(members, 0, "Leave out the ttl, unless pauses in real use are longer than in this session."),
    ],
  };
}

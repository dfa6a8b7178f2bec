import { dollars, duration } from "../../common/words.ts";
import { isLong } from "../../simulate/markers.ts";
import { changeLifetime } from "../replay.ts";
import { type Pattern, patternFinding } from "./pattern.ts";

/** Fewer pauses than this say little about the next one. */
const MIN_REQUESTS = 4;

export const lifetimeTooLong: Pattern = (session) => {
  const members = session.filter(({ step, bill }) => step.usage && (bill.longWrite > 0 || step.markers.some(isLong)));
  const lifetimeMs = members[0]?.step.call.rules.lifetimeMs;
  const { usd } = changeLifetime(members, "short");
  if (members.length < MIN_REQUESTS || !lifetimeMs || !usd || usd <= 0) return [];
  const pause = members.reduce(
    (most, { step }) => Math.max(most, step.call.startedAt - (step.parent ?? step).call.startedAt),
    0,
  );
  return [
    patternFinding("lifetime-too-long", members, {
      kind: "fix",
      title: "Lifetime longer than needed",
      what: `Writes pay for the long lifetime, and the longest pause was ${duration(pause)}; the usual ${duration(lifetimeMs)} would have cost ${dollars(usd)} less.`,
      fix: "Leave out the ttl, unless pauses in real use are longer than in this session.",
      recoverableUsd: usd,
    }),
  ];
};

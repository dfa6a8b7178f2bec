import { sum } from "../common/lists.ts";
import type { Remedy } from "../explain/cause.ts";
import type { Billed } from "./bill.ts";
import type { Patch, Patcher } from "./patch.ts";
import { asUser } from "./patches/as-user.ts";
import { fixedTextFirst } from "./patches/fixed-text-first.ts";
import { keepHistory } from "./patches/keep-history.ts";
import { keepSetting } from "./patches/keep-setting.ts";
import { longerLifetime, shorterLifetime } from "./patches/lifetime.ts";
import { mark, unmark } from "./patches/markers.ts";
import { moveToEnd, moveValues } from "./patches/move-to-end.ts";
import { replayAnswer } from "./patches/replay-answer.ts";
import { restore } from "./patches/restore.ts";
import { sharePrefix } from "./patches/share-prefix.ts";
import { keepTools, sortTools } from "./patches/tools.ts";
import { wait } from "./patches/wait.ts";
import type { Problem } from "./problems.ts";
import { isMendable, lossOf } from "./problems.ts";

const PATCHERS: Record<Exclude<Remedy, "breakpoints">, Patcher> = {
  restore,
  "keep-history": keepHistory,
  "move-to-end": moveToEnd,
  "move-values": moveValues,
  "sort-tools": sortTools,
  "keep-tools": keepTools,
  "keep-setting": keepSetting,
  lifetime: longerLifetime,
  wait,
  "share-prefix": sharePrefix,
  mark,
  unmark,
  "as-user": asUser,
  "replay-answer": replayAnswer,
  advice: () => [],
};

/** Something that could be changed, and the ways to change it. */
export interface Choice {
  /** A problem, or what the session as a whole shows. */
  about: Problem | "lifetime-too-long" | "fixed-text-last" | "better-breakpoints";
  members: Billed[];
  patches: Patch[];
}

/** Patches are tried for this many problems, dearest first. Each costs several simulations of the session. */
const MOST_PROBLEMS = 12;

export function choicesOf(problems: Problem[], session: Billed[]): Choice[] {
  const loss = ({ members }: Problem) => sum(members, lossOf);
  const mendable = problems.filter(
    (problem) => isMendable(problem) && problem.members.some(({ verdict }) => verdict !== "failed"),
  );
  const choices = mendable
    .sort((a, b) => loss(b) - loss(a))
    .slice(0, MOST_PROBLEMS)
    .map((problem) => ({
      about: problem,
      members: problem.members,
      patches: problem.example.remedies.flatMap((remedy) =>
        remedy === "breakpoints" ? [] : PATCHERS[remedy](problem, session),
      ),
    }));
  const ofSession = [shorterLifetime(session), fixedTextFirst(session)].flatMap((choice) => choice ?? []);
  return [...choices, ...ofSession].filter(({ patches }) => patches.length);
}

import { groupBy, nth, sum } from "../common/lists.ts";
import { dollars, listed, plural } from "../common/words.ts";
import type { Finding } from "../contract/report.ts";
import { modelChanged } from "../explain/settings/model-changed.ts";
import type { Billed } from "../plan/bill.ts";
import type { Patch } from "../plan/patch.ts";
import type { Planned } from "../plan/plan.ts";
import type { Problem } from "../plan/problems.ts";
import type { Fix } from "../plan/search.ts";
import { LEAST_SAVING } from "../plan/search.ts";
import { shortfallOf } from "../providers/table.ts";

type Advice = Pick<Finding, "kind"> & Partial<Finding>;

/** A sentence names no more faults or requests than this. */
const MOST_NAMED = 3;
/** When other requests have this share of what a fix recovers, it is plainly more than its own misses wasted. */
const LEAST_ELSEWHERE = 0.2;

const leave = (reason: string): Advice => ({ kind: "unavoidable", fix: `Leave it as it is: ${reason}` });

/** Whether to mend a problem, how, and what that recovers. Where this gives no sentence, the cause's own stands. */
export function adviceOn(problem: Problem, planned: Planned): Advice {
  const { members, example } = problem;
  const { start, steps, safeSteps } = planned;
  if (!example.remedies.length) return { kind: "unavoidable" };
  if (problem.excuse) return leave(problem.excuse);

  // One patch of the breakpoints serves every problem with them.
  const isFor = ({ choice, patch }: Fix) =>
    choice.about === problem ||
    (patch.breakpoints &&
      example.remedies.includes("breakpoints") &&
      members.some(({ verdict }) => verdict === "miss"));
  const alone = planned.alone.find(isFor);
  const savesAlone = alone && alone.result.cost < start.cost * (1 - LEAST_SAVING) ? alone : undefined;
  const { patch } = steps.find(isFor) ?? savesAlone ?? safeSteps.find(isFor) ?? {};
  if (patch)
    return { kind: "fix", ...offer(patch, example.describe().fix, members, planned, () => otherFaults(problem)) };
  if (comesWithModelChange(problem)) return leave("the model changed too, and each model has its own cache.");
  if (example.remedies.includes("lifetime") && (!alone || alone.result.unreadTokens >= start.unreadTokens))
    return {
      kind: "unavoidable",
      fix:
        members.some(({ faults }) => faults.length > 1) || !alone
          ? "Shorten the pause, or expect one miss after each."
          : "No lifetime on offer spans such a pause; expect one miss after each.",
    };
  // With no patch to try, or no counts to try it on, the cause's advice stands without a figure.
  if (!alone || members.every(({ turn }) => !turn.usage && turn.call.reply.usage?.cacheReported))
    return { kind: "fix" };
  const loss = (alone.result.costUsd ?? 0) - (start.costUsd ?? 0);
  if (alone.result.readTokens > start.readTokens && loss > 0)
    return leave(`in this session, mending it would cost ${dollars(loss)} more than it saves.`);
  if (members.some(readLessThanPredicted))
    return {
      kind: "fix",
      fix: `${example.describe().fix} No saving can be shown, since the provider did not read the unchanged start either.`,
    };
  return leave("in this session, mending it would save nothing, even together with the other fixes.");
}

/** A patch's sentence, and what that same patch recovers alone. `hiders` gives the titles of other faults in these requests. */
export function offer(
  patch: Patch,
  advice: string,
  members: Billed[],
  { start, resultOf, whatIf }: Planned,
  hiders: () => string[] = () => [],
): Pick<Finding, "fix" | "safe" | "recoverableTokens" | "recoverableUsd"> {
  const result = resultOf([patch]);
  const saving = start.cost - result.cost;
  const saves = saving > start.cost * LEAST_SAVING;
  const { costs, costUsd, unreadTokens } = saves ? result : start;
  const own = new Set(members.map(({ turn }) => turn.number));
  const gain = (number: number) => nth(start.costs, number - 1) - nth(costs, number - 1);
  function remark(): string {
    if (!saves) {
      const titles = hiders().join("; ");
      return ` Alone this recovers nothing${titles ? `, since the same requests also have: ${titles}` : "; it pays with the other steps of the plan"}.`;
    }
    const helped = whatIf.session.flatMap(({ turn: { number } }) =>
      !own.has(number) && gain(number) > 0 ? number : [],
    );
    if (saving - sum(own, gain) < LEAST_ELSEWHERE * saving) return "";
    const which =
      helped.length > MOST_NAMED
        ? plural(helped.length, "other request")
        : `request${helped.length > 1 ? "s" : ""} ${listed(helped.map(String))}`;
    return ` That also saves on ${which}.`;
  }
  return {
    fix: (patch.sentence ?? advice) + remark(),
    safe: patch.safe,
    recoverableTokens: Math.max(0, Math.round(start.unreadTokens - unreadTokens)),
    recoverableUsd: costUsd === null || start.costUsd === null ? null : Math.max(0, start.costUsd - costUsd),
  };
}

/** An app that switches models often rewrites the prompt for the new one, which has no entry to lose. */
export const comesWithModelChange = ({ members, example }: Problem): boolean =>
  example.cause !== modelChanged && members.every(({ faults }) => faults.some(({ cause }) => cause === modelChanged));

function otherFaults({ members, example }: Problem): string[] {
  const others = members.flatMap(({ faults }) => faults).filter(({ cause }) => cause !== example.cause);
  return [...groupBy(others, ({ cause }) => cause).values()]
    .slice(0, MOST_NAMED)
    .map(([first]) => first.describe().title);
}

const readLessThanPredicted = ({ turn, outcome }: Billed) =>
  outcome.read - (turn.usage?.read ?? outcome.read) > shortfallOf(turn.call.rules, outcome.read);

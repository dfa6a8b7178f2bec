import { nth, sumKnown } from "../common/lists.ts";
import { dollars, duration } from "../common/words.ts";
import type { Quoting } from "../contract/quote.ts";
import type { Finding } from "../contract/report.ts";
import { exampleOf } from "../explain/cause.ts";
import type { Billed } from "../plan/bill.ts";
import type { Choice } from "../plan/choices.ts";
import type { Planned } from "../plan/plan.ts";
import type { Problem } from "../plan/problems.ts";
import type { Fix } from "../plan/search.ts";
import { LEAST_SAVING } from "../plan/search.ts";
import type { Result } from "../plan/what-if.ts";
import { shortfallOf } from "../providers/table.ts";
import { patternFinding } from "./patterns/pattern.ts";
import { PATTERNS } from "./patterns/patterns.ts";
import { explanationText, placeText } from "./quoting.ts";
import type { Judged } from "./rows.ts";

const KINDS: Finding["kind"][] = ["fix", "pattern", "unavoidable"];

/** The findings in order, and for each choice of the plan, the one that it stands for. */
export function findingsOf(
  session: Judged[],
  problems: Problem[],
  planned: Planned,
  quoting: Quoting,
): { findings: Finding[]; byChoice: Map<Choice["about"], Finding> } {
  const byChoice = new Map<Choice["about"], Finding>(
    problems.map((problem) => [problem, findingOf(problem, session, planned, quoting)]),
  );
  for (const { choice, patch } of [...planned.steps, ...planned.safeSteps])
    if (typeof choice.about === "string" && !byChoice.has(choice.about))
      byChoice.set(
        choice.about,
        patternFinding(
          choice.about,
          choice.members.map((member) => judgedIn(session, member)),
          {
            ...SESSION_FIXES[choice.about](choice.members),
            // A change that only the safe plan makes is an alternative, and is not counted against the app.
            kind: planned.steps.some((step) => step.choice === choice) ? "fix" : "pattern",
            fix: patch.sentence ?? "",
            safe: true,
            ...recoveredBy(planned.alone.find((alone) => alone.choice === choice)?.result, planned),
          },
        ),
      );

  const worth = ({ recoverableUsd }: Finding) => (planned.whatIf.inDollars && recoverableUsd) || 0;
  const size = ({ recoverableTokens, lostTokens }: Finding) => recoverableTokens ?? lostTokens ?? 0;
  const findings = [...byChoice.values(), ...PATTERNS.flatMap((find) => find(session, quoting))].sort(
    (a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || worth(b) - worth(a) || size(b) - size(a),
  );
  for (const problem of problems.filter(({ faults }) => faults.every(({ restates }) => restates))) {
    const first = problems.find(({ faults }) => faults.includes(nth(problem.exampleIn.faults, 0)));
    const [finding, explanation] = [byChoice.get(problem), first && byChoice.get(first)];
    if (finding && explanation) finding.explainedBy = findings.indexOf(explanation);
  }
  // The safe plan's alternative to a fix is shown with the plan.
  const [first] = planned.steps.map(({ choice }) => findings.indexOf(byChoice.get(choice.about) as Finding));
  for (const finding of byChoice.values()) if (finding.kind === "pattern") finding.explainedBy = first;
  return {
    findings: findings.map((finding) => Object.assign(finding, explainedBy(finding, findings, session))),
    byChoice,
  };
}

/** These show what a fault does, and ask for no change of their own. */
const SYMPTOMS: Finding["cause"][] = [
  "unread-writes",
  "caching-lost-money",
  "write-only-run",
  "static-boundary",
  "low-hit-rate",
];

/** The first finding that has half of the misses in, or right after, a pattern's requests. */
function explainedBy({ cause, ids }: Finding, findings: Finding[], session: Judged[]): Pick<Finding, "explainedBy"> {
  if (!SYMPTOMS.includes(cause)) return {};
  const members = new Set<string | null>(ids);
  const misses = new Set(
    session.flatMap(({ row }) =>
      row.causes.length && row.verdict !== "uncacheable" && (members.has(row.id) || members.has(row.parentId))
        ? row.id
        : [],
    ),
  );
  const index = findings.findIndex(
    (other) =>
      other.kind !== "pattern" && misses.size > 0 && 2 * other.ids.filter((id) => misses.has(id)).length >= misses.size,
  );
  return index < 0 ? {} : { explainedBy: index };
}

const judgedIn = (session: Judged[], { turn }: Billed) => nth(session, turn.number - 1);

const SESSION_FIXES = {
  "better-breakpoints": () => ({
    title: "Breakpoints could stand better",
    what: "With the prompts left as they are, breakpoints in other places would cost less.",
  }),
  "lifetime-too-long"(members: Billed[]) {
    const pause = members.reduce(
      (most, { turn }) => Math.max(most, turn.call.startedAt - (turn.parent ?? turn).call.startedAt),
      0,
    );
    return {
      title: "Lifetime longer than needed",
      what: `Writes pay for the long lifetime, and the longest pause was ${duration(pause)}.`,
    };
  },
};

function findingOf(problem: Problem, session: Judged[], planned: Planned, quoting: Quoting): Finding {
  const { key, members, faults, example, exampleIn } = problem;
  const rows = members.map((member) => judgedIn(session, member).row);
  // Each lost token belongs to the first cause of its request.
  const own = (field: "lostTokens" | "wastedUsd") =>
    sumKnown(rows.entries(), ([i, row]) =>
      row.verdict !== "miss" ? null : members[i]?.faults[0] === faults[i] ? row[field] : row[field] && 0,
    );
  const place = exampleOf(exampleIn, example);
  return {
    key,
    cause: example.cause.id,
    ...(problem.agent && { agent: problem.agent }),
    ...explanationText(example.describe(), quoting),
    entries: rows.map(({ entry }) => entry),
    ids: rows.map(({ id }) => id),
    predicted: rows.every(({ verdict }) => verdict === "unknown"),
    lostTokens: own("lostTokens"),
    wastedUsd: own("wastedUsd"),
    recoverableTokens: null,
    recoverableUsd: null,
    ...adviceOn(problem, planned),
    ...(place && { example: { id: exampleIn.turn.call.id, ...placeText(place, quoting) } }),
  };
}

function recoveredBy(
  result: Result | undefined,
  { start }: Planned,
): Pick<Finding, "recoverableTokens" | "recoverableUsd"> {
  const { unreadTokens, costUsd } = result ?? start;
  return {
    recoverableTokens: Math.max(0, Math.round(start.unreadTokens - unreadTokens)),
    recoverableUsd: costUsd === null || start.costUsd === null ? null : Math.max(0, start.costUsd - costUsd),
  };
}

/** Whether to mend a problem, how, and what that recovers. Where this gives no sentence, the cause's own stands. */
function adviceOn(problem: Problem, planned: Planned): Pick<Finding, "kind"> & Partial<Finding> {
  const { members, example } = problem;
  const { start, steps, safeSteps } = planned;
  const leave = (reason: string) => ({ kind: "unavoidable" as const, fix: `Leave it as it is: ${reason}` });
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
  const others = [...new Set(members.flatMap(({ faults }) => faults.map(({ cause }) => cause)))].filter(
    (cause) => cause !== example.cause,
  );
  const titles = () =>
    others
      .slice(0, MOST_NAMED)
      .map(
        (cause) =>
          members
            .flatMap(({ faults }) => faults)
            .find((fault) => fault.cause === cause)
            ?.describe().title,
      )
      .join("; ");
  if (patch) {
    const recovered = recoveredBy(planned.resultOf([patch]), planned);
    const reason = others.length
      ? `, since the same requests also have: ${titles()}`
      : "; it pays with the other steps of the plan";
    const fix = `${patch.sentence ?? example.describe().fix}${savesAlone ? "" : ` Alone this recovers nothing${reason}.`}`;
    return { kind: "fix", fix, safe: patch.safe, ...recovered };
  }
  if (example.remedies.includes("lifetime") && (!alone || alone.result.unreadTokens >= start.unreadTokens))
    return {
      kind: "unavoidable",
      fix:
        members.some(({ faults }) => faults.length > 1) || !alone
          ? "Shorten the pause, or expect one miss after each."
          : "No lifetime on offer spans such a pause; expect one miss after each.",
    };
  // With no patch to try, the cause's advice stands without a figure.
  if (!alone) return { kind: "fix" };
  const loss = (alone.result.costUsd ?? 0) - (start.costUsd ?? 0);
  if (alone.result.readTokens > start.readTokens && loss > 0)
    return leave(`in this session, mending it would cost ${dollars(loss)} more than it saves.`);
  if (
    members.some(
      ({ turn, outcome }) =>
        outcome.read - (turn.usage?.read ?? outcome.read) > shortfallOf(turn.call.rules, outcome.read),
    )
  )
    return {
      kind: "fix",
      fix: `${example.describe().fix} No saving can be shown, since the provider did not read the unchanged start either.`,
    };
  return leave("in this session, mending it would save nothing, even together with the other fixes.");
}

const MOST_NAMED = 3;

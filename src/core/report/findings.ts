import { nth, sumKnown } from "../common/lists.ts";
import { duration } from "../common/words.ts";
import type { Quoting } from "../contract/quote.ts";
import type { Finding } from "../contract/report.ts";
import type { Fault } from "../explain/cause.ts";
import { exampleOf } from "../explain/cause.ts";
import { modelChanged } from "../explain/settings/model-changed.ts";
import type { Billed } from "../plan/bill.ts";
import type { Choice } from "../plan/choices.ts";
import type { Planned } from "../plan/plan.ts";
import type { Problem } from "../plan/problems.ts";
import { adviceOn, comesWithModelChange, offer } from "./advice.ts";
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
    problems
      .filter((problem) => !outgrowsIt(problem, session))
      .map((problem) => [problem, findingOf(problem, session, planned, quoting)]),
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
            ...offer(patch, "", choice.members, planned),
          },
        ),
      );

  const worth = ({ recoverableUsd }: Finding) => (planned.whatIf.inDollars && recoverableUsd) || 0;
  const size = ({ recoverableTokens, lostTokens }: Finding) => recoverableTokens ?? lostTokens ?? 0;
  const findings = [...byChoice.values(), ...PATTERNS.flatMap((find) => find(session, quoting))].sort(
    (a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || worth(b) - worth(a) || size(b) - size(a),
  );
  for (const problem of problems) {
    const restated = restatedBy(problem, byChoice.get(problem));
    const first = restated && problems.find(({ faults }) => faults.includes(restated));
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

/** Prompts that are too short to cache need no finding when their threads go on to be cached. */
function outgrowsIt({ members }: Problem, session: Judged[]): boolean {
  if (members.some(({ verdict }) => verdict !== "uncacheable")) return false;
  const cached = new Set(session.flatMap(({ thread, verdict }) => (verdict === "hit" ? thread : [])));
  return members.every(({ thread }) => cached.has(thread));
}

/** The fault that a problem is only another part of. */
function restatedBy(problem: Problem, finding: Finding | undefined): Fault | undefined {
  const { faults } = problem.exampleIn;
  if (problem.faults.every(({ restates }) => restates)) return faults[0];
  return finding?.kind === "unavoidable" && comesWithModelChange(problem)
    ? faults.find(({ cause }) => cause === modelChanged)
    : undefined;
}

/** These show what a fault does, and ask for no change of their own. */
const SYMPTOMS: Finding["cause"][] = [
  "unread-writes",
  "caching-lost-money",
  "write-only-run",
  "static-boundary",
  "low-hit-rate",
];

/** With fewer of a pattern's misses than this share, a finding is not what the pattern shows. */
const LEAST_EXPLAINED = 0.5;

/** The first finding that has the misses in, or right after, a pattern's requests. */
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
      other.kind !== "pattern" &&
      misses.size > 0 &&
      other.ids.filter((id) => misses.has(id)).length >= LEAST_EXPLAINED * misses.size,
  );
  return index < 0 ? {} : { explainedBy: index };
}

const judgedIn = (session: Judged[], { turn }: Billed) => nth(session, turn.number - 1);

const SESSION_FIXES = {
  "better-breakpoints": () => ({
    title: "Breakpoints could stand better",
    what: "Breakpoints in other places would cost less.",
  }),
  "fixed-text-last": () => ({
    title: "Fixed text at the end",
    what: "Each request ends with a message that the next one leaves out, and a long opening of it never changes, so that is paid in full on every turn.",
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

import type { Analysis } from "../core/analysis.ts";
import { nth } from "../core/common/lists.ts";
import type { Exchange, Frame } from "../core/contract/exchange.ts";
import type { Captured } from "../core/contract/quote.ts";
import type { Finding } from "../core/contract/report.ts";
import { exampleOf, type Fault, type Remedy } from "../core/explain/cause.ts";
import type { Billed } from "../core/plan/bill.ts";
import type { Planned } from "../core/plan/plan.ts";
import { problemsOf } from "../core/plan/problems.ts";

export interface OpenSession {
  analysis: Analysis;
  exchange(id: string): Exchange;
}

/** A finding as one request shows it: the one with this id, or else its dearest. */
export interface Subject {
  finding: Finding;
  id?: string;
}

/** Captured text around a change, as it was before and as it is now. */
export type ChangedText = Record<"lead" | "removed" | "added" | "trail", string>;

/** What leads from a finding to the app's code. It is for the panel, and is not masked. */
export interface Clues {
  frames: Frame[];
  changed: ChangedText | null;
}

/** Room for a long inserted value, such as a list of documents, between the fixed text and the change in it. */
const REACH = 4000;

/** With other faults, such as a trimmed history, the code that made the text is not the code to change. */
const FOR_BUILT_TEXT: Remedy[] = ["move-to-end", "move-values", "restore", "keep-tools"];

export function cluesOf(session: OpenSession, subject: Subject): Clues {
  const { member, fault } = faultOf(session, subject);
  const isBuilt = fault?.remedies.some((remedy) => FOR_BUILT_TEXT.includes(remedy));
  const excerpt = member && fault && isBuilt && exampleOf(member, fault)?.excerpt;
  const exchange = member && session.exchange(member.turn.call.id);
  return {
    frames: exchange?.initiator ?? [],
    changed: excerpt
      ? {
          lead: textOf(excerpt.lead, "end"),
          removed: textOf(excerpt.removed, "start"),
          added: textOf(excerpt.added, "start"),
          trail: textOf(excerpt.trail, "start"),
        }
      : null,
  };
}

function textOf({ text, range: [start, end] = [0, text.length] }: Captured, kept: "start" | "end"): string {
  return kept === "start"
    ? text.slice(start, Math.min(end, start + REACH))
    : text.slice(Math.max(start, end - REACH), end);
}

/** What the latest overview was made from, so that nothing is analysed again. */
export function plannedOf({ analysis: { fixes } }: OpenSession): Planned {
  if (!fixes) throw new Error("The session is still being analysed.");
  // biome-ignore lint/complexity/useLiteralKeys: the field is private
  return fixes["planned"];
}

/** A pattern has no fault, and may have no request. */
export function faultOf(session: OpenSession, { finding, id }: Subject): { member?: Billed; fault?: Fault } {
  const members = plannedOf(session).whatIf.session;
  const problem = problemsOf(members).find(({ key }) => key === finding.key);
  const withId = (wanted?: string) => (member: Billed) => member.turn.call.id === wanted;
  if (!problem) return { member: members.find(withId(id ?? finding.ids[0])) };
  const index = problem.members.findIndex(withId(id));
  return index < 0
    ? { member: problem.exampleIn, fault: problem.example }
    : { member: nth(problem.members, index), fault: nth(problem.faults, index) };
}

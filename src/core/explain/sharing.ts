import type { Turn } from "../relate/turn.ts";
import type { Fault, Wording } from "./cause.ts";

/** Between two agents an edit is no fault. It is one finding, about what they could have shared. */
export function asSharing(faults: Fault[], turn: Turn): Fault[] {
  const { parent, agent, continues, task } = turn;
  const edited = faults.filter(({ edits }) => edits && (!continues || edits[0]?.section !== "messages"));
  const [first] = edited;
  if (!first || !parent || agent === parent.agent || (continues && parent.task)) return faults;
  const shared = (fault: Fault): Fault => ({
    ...fault,
    subject: continues ? "handoff" : "sharing",
    harmlessOnce: false,
    restates: fault !== first,
    remedies: task ? ["share-prefix"] : [],
    describe: () => wordingFor(turn, parent),
  });
  return task ? [shared(first)] : faults.map((fault) => (edited.includes(fault) ? shared(fault) : fault));
}

function wordingFor({ task, continues, call: { rules } }: Turn, parent: Turn): Wording {
  if (task)
    return {
      title: "Side call shares no prefix",
      what: `This call is about the conversation of request ${parent.number}, and sends its text again under another beginning, so it cannot read that request's cache.`,
      fix: "Send the conversation's own request unchanged, and put this call's instructions in a last message.",
    };
  if (continues)
    return {
      title: "Handoff to another agent",
      what: "Another agent takes the conversation over, and its tools and instructions stand ahead of the history.",
      fix: "Each handoff pays for the history once. To avoid that, give the agents one list of tools and one system prompt, and append each one's instructions as a message.",
    };
  const breakpoint = rules.entries === "breakpoints" ? `, with ${rules.breakpoints?.name} at its end` : "";
  return {
    title: "Agents could share more",
    what: `This agent sends tools or text that the agent of request ${parent.number} has sent too, but the two prompts part before that.`,
    fix: `Each agent pays this once. To share it, put what they have in common first, in one order${breakpoint}.`,
  };
}

import { hash } from "../common/hash.ts";
import { groupBy, sum } from "../common/lists.ts";
import { keepsInstructions } from "./side-calls.ts";
import type { Turn } from "./turn.ts";

export const MAIN_AGENT = "main";
/** One fault in more agents than this comes from code that they share. */
export const MOST_AGENTS_APART = 4;

/** Tells an agent by its instructions and tools, but for clocks and ids. A side call is told by its task. */
export function agentOf(
  { prompt, parent, alignment, task, versions }: Pick<Turn, "prompt" | "parent" | "alignment" | "task" | "versions">,
  continues: boolean,
): number {
  const own =
    task === "title" || task === "summary" ? hash(task) : hash(`${task} ${versions.system} ${versions.tools}`);
  if (!parent || !alignment || task !== parent.task) return own;
  // A new conversation with other tools and other instructions is a sub-agent's, however much they have in common.
  if (!continues && versions.tools !== parent.versions.tools && versions.system !== parent.versions.system) return own;
  // With no tools there is no handoff: the one agent has been given other instructions.
  return keepsInstructions(alignment) || (continues && !prompt.toolsEnd) ? parent.agent : own;
}

/** Each turn's agent by name. The main one is that with the most input. */
export function agentNamesOf(turns: readonly Turn[], threads: number[]): string[] {
  // A user may ask for a summary too, and the conversation then goes on from there.
  const carriedOn = new Map(
    turns.flatMap(({ parent, continues, task, agent }) =>
      parent?.task && continues && !task ? [[parent, agent]] : [],
    ),
  );
  const agentIn = (turn: Turn) => carriedOn.get(turn) ?? turn.agent;
  const agents = [...groupBy(turns, agentIn)].map(([agent, members]) => ({
    agent,
    members,
    task: members.find((turn) => !carriedOn.has(turn))?.task,
    size: sum(members, ({ tokens }) => tokens.total),
  }));
  const [main] = agents.toSorted((a, b) => Number(Boolean(a.task)) - Number(Boolean(b.task)) || b.size - a.size);
  const threadOf = ({ number }: Turn) => threads[number - 1];
  const mainThreads = new Set(main?.members.map(threadOf));

  const counts = new Map<string, number>();
  const numbered = (kind: string) => `${kind} ${counts.set(kind, (counts.get(kind) ?? 0) + 1).get(kind)}`;
  const names = new Map(
    agents.map(({ agent, members, task }) => {
      if (agent === main?.agent) return [agent, MAIN_AGENT];
      if (task === "title" || task === "summary") return [agent, task];
      if (members.some((turn) => mainThreads.has(threadOf(turn)))) return [agent, numbered("handoff")];
      const converses = !task && members.some(({ continues, prompt }) => continues || prompt.toolsEnd > 0);
      return [agent, numbered(converses ? "agent" : "side call")];
    }),
  );
  return turns.map((turn) => names.get(agentIn(turn)) ?? MAIN_AGENT);
}

import { median } from "../../src/core/common/lists.ts";
import { faultySession } from "../support/scenario/faults.ts";
import { analysisOf } from "../support/scenario.ts";
import { agentRun } from "./sessions.ts";

const REQUESTS = 300;
const faulty = (faults) => () => faultySession({ api: "anthropic", faults, turns: REQUESTS });

const SESSIONS = {
  "an agent with four mishaps": () => agentRun({ turns: REQUESTS }),
  "the same with a clock": () => agentRun({ turns: REQUESTS, clock: true }),
  "a sliding window": faulty(["window"]),
  "a clock, shuffled tools and a reminder": faulty(["clock", "shuffled tools", "reminder"]),
};

/** The overview of a session whose rows are there already, as the panel asks for it. A live row waits for one pause at most. */
export async function measure() {
  return Object.entries(SESSIONS).flatMap(([name, make]) => {
    const analysis = analysisOf([...make()]);
    analysis.takeRows();
    const rounds = Array.from({ length: 7 }, () => {
      const times = [performance.now()];
      for (const _ of analysis.overviewSteps()) times.push(performance.now());
      times.push(performance.now());
      return { total: times.at(-1) - times[0], longest: Math.max(...times.slice(1).map((time, i) => time - times[i])) };
    });
    return [
      {
        name: `Planning ${REQUESTS} requests: ${name}`,
        value: median(rounds.map(({ total }) => total)),
        unit: "ms",
        limit: 100,
      },
      {
        name: "Its longest stretch without a pause",
        value: median(rounds.map(({ longest }) => longest)),
        unit: "ms",
        limit: 25,
      },
    ];
  });
}

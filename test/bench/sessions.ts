import { closeSync, openSync, writeSync } from "node:fs";
import { APIS, START, scenario } from "../support/scenario.ts";

const HOUR = 3_600_000;

/** Faults that real agents commit now and then, by turn. */
const MISHAPS = {
  60: (run) => run.chat.tools.push(...run.chat.tools.splice(3, 1)),
  140: (run) => Object.assign(run.chat.messages[20], { text: "[cleared]" }),
  200: (run) => Object.assign(run, { now: run.now + HOUR }),
  260: (run) => Object.assign(run.chat, { system: `${run.chat.system}\nThe user prefers short answers.` }),
};

/** One agent run, as HAR entries. With the defaults it grows to 1 MB a request, 150 MB in all. */
export function* agentRun({ api = "anthropic", seed = 1, turns = 300, clock = false, result = 2500 } = {}) {
  const run = scenario(api, { seed, tools: 24, system: 14_000, result, stream: true, start: START + seed * 4 * HOUR });
  for (let turn = 0; turn < turns; turn++) {
    MISHAPS[turn]?.(run);
    if (turn) run.grow();
    const system = clock ? `Current time: ${new Date(run.now).toISOString()}\n${run.chat.system}` : run.chat.system;
    // The system prompt goes first, so that a clock in it leaves the raw bodies no common start.
    const spell = ({ model, system, ...rest }) => JSON.stringify({ model, system, ...rest });
    yield run.send({ chat: { ...run.chat, system }, spell }).entries.pop();
  }
}

/** The worst case: every message is stamped anew on every turn, so that no block is ever repeated. */
export function* restampedRun(turns) {
  const run = scenario("chat");
  for (let turn = 0; turn < turns; turn++) {
    const stamp = new Date(run.grow().now).toISOString();
    const messages = run.chat.messages.map((message) => ({ ...message, text: `[${stamp}] ${message.text}` }));
    yield run.send({ chat: { ...run.chat, messages } }).entries.pop();
  }
}

/** Short conversations that take turns, in every format, some with a fault. */
export function* manyThreads(requests, threads) {
  const apis = Object.keys(APIS);
  const runs = Array.from({ length: threads }, (_, i) =>
    scenario(apis[i % apis.length], { seed: i + 1, tools: 2, system: 7000, result: 200, start: START + i * 10 }),
  );
  for (let turn = 0; turn < requests / threads; turn++) {
    for (const [i, run] of runs.entries()) {
      if (i % 7 === 0 && turn % 5 === 4) run.chat.tools.reverse();
      yield run.turn().entries.pop();
    }
  }
}

/** Writes entries one by one, since the whole may be longer than any string. */
export function writeHar(path, entries) {
  const file = openSync(path, "w");
  let separator = "";
  writeSync(file, '{"log":{"version":"1.2","creator":{"name":"bench","version":"1"},"entries":[');
  for (const entry of entries) {
    writeSync(file, separator + JSON.stringify(entry));
    separator = ",\n";
  }
  writeSync(file, "]}}");
  closeSync(file);
  return path;
}

import { createHash } from "node:crypto";
import { EntryReader } from "../../src/capture/entry.ts";
import { LogWriter } from "../../src/capture/log.ts";
import { toBatch } from "../../src/store/batch.ts";
import { sessionLines } from "../capture/formats.ts";
import { scenario, writer } from "../support/scenario.ts";
import { agentRun, manyThreads, restampedRun } from "./sessions.ts";

const CALLS_PER_BATCH = 50;

/** Calls that each send one message, of whatever `messageOf` gives. */
function* asking(calls, messageOf, options = {}) {
  const run = scenario("chat", { tools: 0, ...options });
  for (let i = 0; i < calls; i++)
    yield run.send({ chat: { ...run.chat, messages: [{ role: "user", ...messageOf(run.text, i) }] } }).entries.pop();
}

const noise = (seed) => createHash("shake256", { outputLength: 200_000 }).update(String(seed)).digest("base64");
const DOCUMENT = writer(2).prose(400_000);

const SHAPES = {
  "an agent's run": () => agentRun({ turns: 150 }),
  "every message changed on every turn": () => restampedRun(100),
  "many short threads": () => manyThreads(2000, 100),
  "single questions": () => asking(2000, (text) => ({ text: text.prose(300) })),
  "a document after a clock": () => asking(100, (_, i) => ({ text: `At ${i}: ${DOCUMENT}` })),
  screenshots: () => asking(50, (_, i) => ({ image: noise(i) })),
};

/** The bytes that an import puts in IndexedDB. */
export async function storedSize(entries) {
  const [reader, log, records] = [new EntryReader(), new LogWriter(), []];
  let size = 0;
  const seal = async () => (await toBatch("", 0, records.splice(0))).data.byteLength;
  for (const entry of entries) {
    records.push(...reader.read(entry, 0).map((exchange) => log.pack(exchange)));
    if (records.length === CALLS_PER_BATCH) size += await seal();
  }
  return size + (records.length ? await seal() : 0);
}

export async function measure() {
  const figures = [];
  for (const [name, make] of Object.entries(SHAPES)) {
    const entries = [...make()];
    let size = 0;
    for await (const line of sessionLines(entries)) size += line.length;
    figures.push({
      name: `Recorder's file against the store: ${name}`,
      value: size / (await storedSize(entries)),
      unit: "×",
      limit: 2,
    });
  }
  return figures;
}

import { EntryReader } from "../../src/capture/entry.ts";
import { LogWriter } from "../../src/capture/log.ts";
import { toBatch } from "../../src/store/batch.ts";
import { sessionLines } from "../capture/formats.ts";
import { SHAPES } from "./shapes.ts";

const CALLS_PER_BATCH = 50;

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
    const entries = [...make(2)];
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

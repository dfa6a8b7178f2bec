import { Readable } from "node:stream";
import { readCapture } from "../../src/capture/file.ts";
import { Analysis } from "../../src/core/analysis.ts";

const WORDS = "ledger refund invoice account audit ticket balance order limit review batch policy export credit".split(
  " ",
);

/** Seeded lines that no other seed repeats, at about four characters a token. */
export function prose(seed: number, lines: number): string {
  let state = seed + 1;
  const word = () => {
    state = (state * 48271) % 2147483647;
    return WORDS[state % WORDS.length];
  };
  return Array.from({ length: lines }, () => `${Array.from({ length: 11 }, word).join(" ")}.`).join("\n");
}

const MARKER = { cache_control: { type: "ephemeral" } };

/**
 * A HAR entry of an Anthropic call. Its usage is stated, not simulated, so that tests can work out every figure.
 * `turns` alternate between user and assistant; each is a text or a list of blocks.
 */
export function callEntry(
  second: number,
  { system, turns, tools, read = 0, write = 0, model = "claude-sonnet-4-6", ...fields },
) {
  const messages = turns.map((turn, index) => {
    const content = typeof turn === "string" ? [{ type: "text", text: turn }] : turn;
    return {
      role: index % 2 ? "assistant" : "user",
      content: index < turns.length - 1 ? content : content.with(-1, { ...content.at(-1), ...MARKER }),
    };
  });
  const body = {
    model,
    max_tokens: 100 + second,
    tools: tools?.map((name) => ({ name, description: `Runs ${name}.`, input_schema: { type: "object" } })),
    system: [{ type: "text", text: system, ...MARKER }],
    messages,
  };
  const usage = {
    input_tokens: 4,
    cache_creation_input_tokens: write,
    cache_read_input_tokens: read,
    output_tokens: 50,
  };
  const answer = {
    type: "message",
    role: "assistant",
    model,
    content: [{ type: "text", text: "The ledger balances." }],
    usage,
  };
  return entry(second, JSON.stringify(body), answer, fields);
}

export const entry = (
  second: number,
  body: string,
  answer,
  { url = "https://api.anthropic.com/v1/messages", status = 200, ...fields } = {},
) => ({
  startedDateTime: new Date(Date.UTC(2026, 11, 1, 10, 0, second)).toISOString(),
  time: 900,
  request: {
    method: "POST",
    url,
    headers: [
      { name: "anthropic-version", value: "2023-06-01" },
      { name: "x-api-key", value: "test-key-0123456789abcdef" },
    ],
    postData: { text: body },
  },
  response: { status, headers: [], content: { mimeType: "application/json", text: JSON.stringify(answer) } },
  ...fields,
});

export const harOf = (entries) => JSON.stringify({ log: { entries } });

const rules = (seed: number, time: string) =>
  `${prose(seed + 1, 50)}\n请用中文回答 🙂 Ask ops@example.com. Current time: ${time}\n${prose(seed + 2, 50)}`;
const history = (seed: number, turns: number) =>
  Array.from({ length: 2 * turns - 1 }, (_, index) => prose(seed + 10 + index, 10));

/**
 * Thread A: first, hit, a miss by the clock, hit, a miss by reordered tools, hit. Then thread B, on another model.
 * Each turn adds 400 tokens to a first prompt of 2,400. With `faults` off, every later turn of A hits.
 */
export function agentEntries({ faults = true, start = 0, seed = 0 } = {}) {
  const turns = [1, 2, 3, 4, 5, 6].map((turn) => {
    const input = 2000 + 400 * turn;
    const read = turn === 1 || (faults && (turn === 3 || turn === 5)) ? 0 : input - 400;
    return callEntry(start + 10 * turn, {
      tools: faults && turn >= 5 ? ["search", "read_file", "deploy"] : ["deploy", "search", "read_file"],
      system: rules(seed, faults && turn >= 3 ? "10:01:12" : "10:00:00"),
      turns: history(seed, turn),
      read,
      write: input - read,
      _firstTokenMs: read ? 300 : 800,
    });
  });
  return [...turns, callEntry(start + 70, { model: "claude-haiku-4-5", system: "Name this chat.", turns: ["你好"] })];
}

export async function exchangesOf(har: string) {
  const exchanges = [];
  const refuse = (notice) => {
    throw new Error(notice);
  };
  for await (const exchange of readCapture(Readable.from([Buffer.from(har)]), refuse)) exchanges.push(exchange);
  return exchanges;
}

export async function reportOf(har: string, quoting = "safe") {
  const analysis = new Analysis({});
  for (const exchange of await exchangesOf(har)) analysis.add(exchange);
  return analysis.report(quoting);
}

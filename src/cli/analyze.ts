import { InputError } from "../capture/input-error.ts";
import { inertJson } from "../core/present/inert.ts";
import type { Result } from "../index.ts";
import { applyGates } from "./apply-gates.ts";
import { analyzeFiles, nameOf, readPrices } from "./files.ts";
import { GATE_HELP, GATE_OPTIONS, gatesOf } from "./gates.ts";
import { parseCommand } from "./options.ts";
import { QUOTING_HELP, QUOTING_OPTIONS, quotingOf } from "./quoting.ts";
import { summaryText } from "./summary.ts";
import { oneLine, styled } from "./terminal.ts";

const HELP = `Usage: coldbyte analyze FILE… [options]

Prints totals, ranked fixes and what changed, for each capture: a HAR, a
recorder's file, a log in JSON, OTLP traces, or a folder, .gz or .zip of them.
Use - for standard input.

Options:
  --merge               Analyse all the files as one session
  --json                Print the whole result as JSON; a list for several files
  --prices FILE         Your own prices, in dollars per million tokens:
                        { "model": { "input": 3, "output": 15, "read": 0.3 } }
${QUOTING_HELP}
  -h, --help            Show this help

${GATE_HELP}

Example:
  coldbyte analyze run.har --min-hit-rate 0.8 --fail-on volatile-value`;

export async function run(args: string[]): Promise<number> {
  const parsed = parseCommand(args, HELP, {
    json: { type: "boolean" },
    prices: { type: "string" },
    merge: { type: "boolean" },
    ...QUOTING_OPTIONS,
    ...GATE_OPTIONS,
  });
  if (!parsed) return 0;
  const { values, positionals: paths } = parsed;
  if (!paths.length) throw new InputError("Name a HAR or session file, as in: coldbyte analyze run.har");
  const gates = gatesOf(values);
  const options = { prices: readPrices(values.prices), excerpts: quotingOf(values) };

  const results: { file: string; result: Result }[] = [];
  for (const session of values.merge ? [paths] : paths.map((path) => [path])) {
    results.push({
      file: session.map(nameOf).join(" + "),
      result: await analyzeFiles(session, options, values.json === true),
    });
  }

  const [only] = results.length === 1 ? results : [];
  if (values.json)
    process.stdout.write(inertJson(only?.result ?? results.map(({ file, result }) => ({ file, ...result }))));
  else
    process.stdout.write(
      results.map(({ file, result }) => `${styled("bold", oneLine(file))}: ${summaryText(result)}`).join("\n"),
    );

  return applyGates(gates, results);
}

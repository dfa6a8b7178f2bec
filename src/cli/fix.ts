import { InputError } from "../capture/input-error.ts";
import { plural } from "../core/common/words.ts";
import type { Envelope } from "../export/fixed.ts";
import { envelopeOf, fixedExchanges } from "../export/fixed.ts";
import { harParts } from "../export/har.ts";
import { analysisOf } from "../library/analyze.ts";
import { nameOf, readFiles, readPrices, writeOutput } from "./files.ts";
import { parseCommand } from "./options.ts";
import { planText } from "./plan.ts";
import { oneLine } from "./terminal.ts";

const HELP = `Usage: coldbyte fix FILE -o OUT.har [options]

Writes the session's requests as the plan would have sent them. The file holds
whole prompts, and no credentials, responses or usage.

Options:
  -o, --out OUT.har     The file to write
  --safe                Take only the steps that give the model the same content
  --prices FILE         Your own prices, as for coldbyte analyze
  -h, --help            Show this help`;

/** Prompts are for their owner alone to read. */
const PRIVATE = 0o600;

export async function run(args: string[]): Promise<number> {
  const parsed = parseCommand(args, HELP, {
    out: { type: "string", short: "o" },
    safe: { type: "boolean" },
    prices: { type: "string" },
  });
  if (!parsed) return 0;
  const { values, positionals: paths } = parsed;
  const { out } = values;
  const [path] = paths;
  if (!path || paths.length > 1 || !out)
    throw new InputError("Name one capture and an output, as in: coldbyte fix run.har -o fixed.har");
  if (!/\.har$/i.test(out)) throw new InputError(`${out}: The name must end in .har.`);

  const prices = readPrices(values.prices);
  const envelopes = new Map<string, Envelope>();
  const { fixes, ...report } = await readFiles(paths, async (captures, onProgress) => {
    const analysis = await analysisOf(captures, { prices, onProgress }, (exchange) =>
      envelopes.set(exchange.id, envelopeOf(exchange)),
    );
    return { ...analysis.report("safe", { changes: false }), fixes: analysis.fixes };
  });
  if (!fixes || !report.requests.length)
    throw new InputError(`${nameOf(path)}: It holds no LLM call that could be read, so there is nothing to fix.`);

  const name = values.safe ? "safeSteps" : "steps";
  const exchanges = fixedExchanges(fixes.requests(name), (id) => envelopes.get(id) as Envelope);
  await writeOutput(out, [path, values.prices], harParts(exchanges, report.notices), PRIVATE);
  console.log(
    planText(report, name) ??
      `No ${values.safe ? "safe " : ""}change to the requests lowers the cost, so they are as they were sent.`,
  );
  if (report.unreadable.length)
    console.error(`Left out ${plural(report.unreadable.length, "call")} that could not be read.`);
  console.error(`Wrote ${plural(report.requests.length, "request")} to ${oneLine(out)}`);
  return 0;
}

import { basename, extname } from "node:path";
import { InputError } from "../capture/input-error.ts";
import { type ReportFormat, renderReport } from "../export/render.ts";
import { analyzeFiles, readPrices, writeOutput } from "./files.ts";
import { parseCommand } from "./options.ts";
import { QUOTING_HELP, QUOTING_OPTIONS, quotingOf } from "./quoting.ts";
import { oneLine } from "./terminal.ts";

const HELP = `Usage: coldbyte report FILE -o OUT [options]

Writes a report on anything that coldbyte analyze reads. It shows where each
prompt changed, and quotes only text that is known to be harmless.

Options:
  -o, --out OUT         The report; .html, .md, .json or .csv chooses its format
  --merge               Take several files, as one session
  --prices FILE         Your own prices, as for coldbyte analyze
${QUOTING_HELP}
  -h, --help            Show this help`;

const FORMATS: Record<string, ReportFormat> = {
  ".html": "html",
  ".htm": "html",
  ".md": "md",
  ".markdown": "md",
  ".json": "json",
  ".csv": "csv",
};

export async function run(args: string[]): Promise<number> {
  const parsed = parseCommand(args, HELP, {
    out: { type: "string", short: "o" },
    merge: { type: "boolean" },
    ...QUOTING_OPTIONS,
    prices: { type: "string" },
  });
  if (!parsed) return 0;
  const { values, positionals: paths } = parsed;
  const { out } = values;
  if (!paths.length || (paths.length > 1 && !values.merge) || !out)
    throw new InputError(
      "Name one capture, or several with --merge, and an output, as in: coldbyte report run.har -o report.html",
    );
  const format = FORMATS[extname(out).toLowerCase()];
  if (!format) throw new InputError(`${out}: The name must end in .html, .md, .json or .csv.`);

  const result = await analyzeFiles(paths, { prices: readPrices(values.prices), excerpts: quotingOf(values) });
  const title = paths.flatMap((path) => (path === "-" ? [] : basename(path))).join(" + ");
  const text = renderReport(result, format, { title });
  await writeOutput(out, [...paths, values.prices], text);
  console.error(`Wrote ${oneLine(out)}`);
  return 0;
}

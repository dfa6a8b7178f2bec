import { existsSync, rmSync } from "node:fs";
import { InputError } from "../capture/input-error.ts";
import { plural } from "../core/common/words.ts";
import { applyGates } from "./apply-gates.ts";
import { readPrices } from "./files.ts";
import { GATE_HELP, GATE_OPTIONS, gatesOf } from "./gates.ts";
import { ownCommand, shellWord } from "./hint.ts";
import { interrupted } from "./interrupt.ts";
import { parseCommand } from "./options.ts";
import { QUOTING_HELP, QUOTING_OPTIONS, quotingOf } from "./quoting.ts";
import { runCommand } from "./record/command.ts";
import { commandGreeting, serverGreeting } from "./record/greeting.ts";
import { DEFAULT_PORT, portOf, start } from "./record/start.ts";
import { upstreamOf, upstreamsOfCommand, withEnvFiles } from "./record/upstreams.ts";
import { requestLine, summaryText } from "./summary.ts";
import { oneLine } from "./terminal.ts";

const HELP = `Usage: coldbyte record [options] -- COMMAND…
       coldbyte record --upstream URL [options]

Records the LLM calls of a server or an agent, and prints the analysis.

With a command, it points the Anthropic, OpenAI and Google SDKs at itself and
runs the command. A base URL that is already set becomes the upstream. It exits
with the command's status if that failed, and else with the gates'.

Without one, it prints the base URL to set, and records until Ctrl+C.

Options:
  --upstream URL        A provider or gateway. Give it once for each.
                        NAME=URL says which variable stands for it
  --port N              The first port (default: ${DEFAULT_PORT}, or a free one)
  --out FILE            The session file, which must not exist
                        (default: coldbyte-DATE-TIME.jsonl)
  --prices FILE         Your own prices, as for coldbyte analyze
${QUOTING_HELP}
  -h, --help            Show this help

${GATE_HELP}

Example:
  npx coldbyte record --fail-on any -- npm test`;

const NO_CALL = "No LLM call passed through.";
const NO_CALL_HINT =
  "If the command made any, it does not take its base URL from the variables above. Name the one that it reads: --upstream NAME=URL";

export async function run(args: string[]): Promise<number> {
  const divide = args.includes("--") ? args.indexOf("--") : args.length;
  const command = args.slice(divide + 1);
  const parsed = parseCommand(args.slice(0, divide), HELP, {
    upstream: { type: "string", multiple: true },
    port: { type: "string" },
    out: { type: "string", short: "o" },
    prices: { type: "string" },
    ...QUOTING_OPTIONS,
    ...GATE_OPTIONS,
  });
  if (!parsed) return 0;
  const { values, positionals } = parsed;
  const given = (values.upstream ?? []).map(upstreamOf);
  if (positionals.length || !(command.length || given.length)) {
    const own = `${ownCommand()} record`;
    throw new InputError(
      `Give a command after --, or a provider, as in: ${own} -- npm test, or: ${own} --upstream https://api.anthropic.com`,
    );
  }
  const gates = gatesOf(values);
  const upstreams = command.length ? upstreamsOfCommand(given, withEnvFiles(process.env)) : given;
  const out = values.out ?? freshName();
  const stopped = command.length ? undefined : interrupted();
  const recorder = await start(upstreams, {
    out,
    prices: readPrices(values.prices),
    quoting: quotingOf(values),
    port: values.port === undefined ? undefined : portOf(values.port),
    // A command is told its ports, so only the feed's matters.
    fixed: stopped ? upstreams.length : 1,
    // A line for each call would break into a command's own output.
    onRow: stopped && ((row) => console.log(requestLine(row))),
    onTrouble: (text) => console.error(`coldbyte: ${oneLine(text)}`),
  });

  let status = 0;
  if (stopped) {
    console.log(serverGreeting(recorder, upstreams, out));
    await stopped;
  } else {
    console.error(commandGreeting(recorder, upstreams, out));
    const variables = upstreams.map(({ variable, path }, i) => [variable, recorder.urls[i] + path]);
    status = await runCommand(command, Object.fromEntries(variables));
  }

  try {
    const { report, unsaved } = await recorder.close();
    const isEmpty = !report.requests.length && !report.unreadable.length && !report.explicitCaches.length;
    const nothing = stopped || status ? NO_CALL : `${NO_CALL} ${NO_CALL_HINT}`;
    console.log(`\n${isEmpty ? nothing : summaryText(report).trimEnd()}\n`);
    if (unsaved) throw new Error(`${out} lacks the last ${plural(unsaved, "call")}: it could not be written.`);
    if (isEmpty && values.out === undefined) rmSync(out);
    else if (!isEmpty) console.log(savedText(out));
    const gateStatus = applyGates(gates, [{ result: report }]);
    return status || gateStatus;
  } catch (error) {
    console.error(`coldbyte: ${oneLine((error as Error).message)}`);
    return status || 2;
  }
}

function savedText(out: string): string {
  const file = shellWord(out.startsWith("-") ? `./${out}` : out);
  return `Saved to ${out}. Import it in the LLM tab, or run:
  ${ownCommand()} analyze ${file}
  ${ownCommand()} report ${file} -o report.html`;
}

function freshName(): string {
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(/[-:]/g, "").replace("T", "-");
  for (let n = 1; ; n++) {
    const name = `coldbyte-${stamp}${n > 1 ? `-${n}` : ""}.jsonl`;
    if (!existsSync(name)) return name;
  }
}

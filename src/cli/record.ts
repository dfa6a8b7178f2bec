import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { InputError } from "../capture/input-error.ts";
import { plural } from "../core/common/words.ts";
import { LOOPBACK_NAMES } from "../recorder/address.ts";
import { type Recorder, type RecorderOptions, startRecorder } from "../recorder/recorder.ts";
import { settingsFor } from "../recorder/settings.ts";
import { readPrices } from "./files.ts";
import { interrupted } from "./interrupt.ts";
import { requestLine, summaryText } from "./summary.ts";

const DEFAULT_PORT = 8484;

const HELP = `Usage: coldbyte record --upstream URL [options]

Records the calls that your server makes. Point the SDK's base URL at the
address that this prints: calls pass through to the upstream unchanged, and
appear here and in the LLM tab.

Options:
  --upstream URL  The provider, such as https://api.anthropic.com
  --port N        The port on 127.0.0.1 (default: ${DEFAULT_PORT}, or a free one)
  --out FILE      The session file, which must not exist
                  (default: coldbyte-DATE-TIME.jsonl)
  --prices FILE   Your own prices, as for coldbyte analyze
  -h, --help      Show this help`;

export async function run(args: string[]): Promise<number> {
  const { values } = parseArgs({
    args,
    options: {
      upstream: { type: "string" },
      port: { type: "string" },
      out: { type: "string" },
      prices: { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  const upstream = upstreamOf(values.upstream);
  const out = values.out ?? freshName();
  const stopped = interrupted();
  const recorder = await start({
    upstream,
    out,
    prices: await readPrices(values.prices),
    port: values.port === undefined ? undefined : portOf(values.port),
    onEvent: (event) => ("row" in event ? console.log(requestLine(event.row)) : console.error(event.notice)),
  });
  console.log(greeting(recorder, upstream, out));

  await stopped;
  const { report, unsaved } = await recorder.close();
  console.log(`\n${report.requests.length ? summaryText(report).trimEnd() : "No LLM call passed through."}\n`);
  if (unsaved) throw new InputError(`${out} lacks the last ${plural(unsaved, "call")}: it could not be written.`);
  console.log(`Saved to ${out}. Read it with coldbyte analyze, coldbyte report, or Import in the LLM tab.`);
  return 0;
}

function greeting({ url, feed }: Recorder, upstream: URL, out: string): string {
  const settings = settingsFor(upstream, url);
  const width = Math.max(...settings.map(({ setting }) => setting.length));
  return `Recording calls to ${upstream.href.replace(/\/$/, "")} in ${out}

Start your server with ${settings.length > 1 ? "one of these" : "this"}:
${settings.map(({ setting, sdk }) => `  ${setting.padEnd(width)}  # ${sdk}`).join("\n")}

To watch live, choose "Connect to recorder" in the LLM tab and paste:
  ${feed}

Press Ctrl+C to stop.
`;
}

async function start(options: RecorderOptions): Promise<Recorder> {
  const { upstream, out, port = DEFAULT_PORT } = options;
  const loops = LOOPBACK_NAMES.includes(upstream.hostname) && Number(upstream.port || 80) === port;
  if (loops && options.port === undefined) return start({ ...options, port: 0 });
  if (loops) throw new InputError(`Port ${port} is the upstream's own. Choose another with --port.`);
  try {
    return await startRecorder({ ...options, port });
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (syscall === "listen") {
      if (options.port === undefined) return start({ ...options, port: 0 });
      throw new InputError(
        `Port ${port} is ${code === "EADDRINUSE" ? "in use" : "not open to you"}. Choose another with --port.`,
      );
    }
    if (message.startsWith("EEXIST"))
      throw new InputError(`${out} exists, and is never overwritten. Name a new file with --out.`);
    throw new InputError(`Cannot start recording: ${message}`);
  }
}

function upstreamOf(typed: string | undefined): URL {
  const url = typed !== undefined && URL.canParse(typed) ? new URL(typed) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new InputError("Give the provider's URL, as in: coldbyte record --upstream https://api.anthropic.com");
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new InputError("--upstream takes a base URL with no credentials or query. The SDK's own pass through.");
  }
  return url;
}

function portOf(typed: string): number {
  if (/^\d+$/.test(typed) && Number(typed) <= 65_535) return Number(typed);
  throw new InputError("--port takes a number from 0 to 65535.");
}

function freshName(): string {
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(/[-:]/g, "").replace("T", "-");
  for (let n = 1; ; n++) {
    const name = `coldbyte-${stamp}${n > 1 ? `-${n}` : ""}.jsonl`;
    if (!existsSync(name)) return name;
  }
}

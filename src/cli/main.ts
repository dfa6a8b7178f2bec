#!/usr/bin/env node
import pkg from "../../package.json" with { type: "json" };
import { InputError } from "../capture/input-error.ts";
import { oneLine } from "./terminal.ts";

/** Loaded on demand, so that each command pays only for its own code. */
const COMMANDS: Record<string, () => Promise<{ run(args: string[]): Promise<number> }>> = {
  analyze: () => import("./analyze.ts"),
  report: () => import("./report.ts"),
  fix: () => import("./fix.ts"),
  record: () => import("./record.ts"),
  open: () => import("./open.ts"),
};

const HELP = `Coldbyte finds the byte that broke your LLM prompt cache, and what it cost.

Usage: coldbyte COMMAND [options]

  analyze FILE…          Print totals and a plan of fixes; gate a CI run on them
  report FILE -o OUT     Write a report to share: .html, .md, .json or .csv
  fix FILE -o OUT.har    Write the requests as the plan would have sent them
  record -- COMMAND      Record and analyse the calls of a server or an agent
  open [URL]             Start a browser on the LLM tab; with no URL, the demo

Run coldbyte COMMAND --help for its options, or --version for the version.
Exit status: 0 on success, 1 when a gate fails, 2 for bad input or usage.`;

async function main([name = "", ...args]: string[]): Promise<number> {
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (command) return (await command()).run(args);
  if (name === "help" && args[0]) return main([args[0], "--help"]);
  if (name === "--version" || name === "-v") console.log(pkg.version);
  else if (name === "--help" || name === "-h" || name === "help") console.log(HELP);
  else if (name) throw new InputError(`There is no command "${name}". Use analyze, report, fix, record or open.`);
  else console.error(HELP);
  return name ? 0 : 2;
}

// A reader such as `head` may leave early, which is no error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  process.exitCode = await main(process.argv.slice(2));
} catch (error) {
  const { code, message, stack } = error as NodeJS.ErrnoException;
  if (error instanceof InputError) console.error(`coldbyte: ${oneLine(message)}`);
  else if (code?.startsWith("ERR_PARSE_ARGS"))
    console.error(`coldbyte: ${oneLine(message.replace(/\. To specify.*/s, "."))} See --help.`);
  else console.error(`coldbyte: ${stack}`);
  process.exitCode = 2;
}

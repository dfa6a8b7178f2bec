import { type ParseArgsConfig, parseArgs } from "node:util";

type Options = NonNullable<ParseArgsConfig["options"]>;

/** A command's options and other words. Undefined once `--help` has been answered. */
export function parseCommand<const T extends Options>(args: string[], help: string, options: T) {
  const parsed = parseArgs({
    args,
    allowPositionals: true,
    options: { ...options, help: { type: "boolean", short: "h" } },
  });
  if (!("help" in parsed.values)) return parsed;
  console.log(help);
  return undefined;
}

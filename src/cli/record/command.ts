import { once } from "node:events";
import { constants } from "node:os";
import { isatty } from "node:tty";
import spawn from "cross-spawn";
import { STOP_SIGNALS } from "../interrupt.ts";
import { oneLine } from "../terminal.ts";

/** A terminal sends these to the command itself, and many agents take a second Ctrl+C as an order to quit. */
const FROM_KEYBOARD = ["SIGINT", "SIGQUIT"];
const PASSED_ON = [...STOP_SIGNALS, ...(process.platform === "win32" ? [] : (["SIGQUIT", "SIGUSR2"] as const))];

/** Runs a command on this process's own input and output. Gives the status that a shell would. */
export async function runCommand(
  [program = "", ...args]: string[],
  variables: Record<string, string>,
): Promise<number> {
  const child = spawn(program, args, { stdio: "inherit", env: { ...process.env, ...noProxy(), ...variables } });
  const hasTerminal = [0, 1, 2].some(isatty);
  for (const signal of PASSED_ON) {
    process.on(signal, () => (hasTerminal && FROM_KEYBOARD.includes(signal)) || child.kill(signal));
  }
  try {
    const [status, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    return status ?? 128 + constants.signals[signal];
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    console.error(oneLine(`coldbyte: ${program}: ${code === "ENOENT" ? "No such command." : message}`));
    return code === "ENOENT" ? 127 : 126;
  }
}

/** The command must reach the recorder directly. It is the recorder that goes through the proxy. */
function noProxy({ env } = process): Record<string, string> {
  if (!Object.keys(env).some((name) => /^(http|https|all)_proxy$/i.test(name) && env[name])) return {};
  const extended = (list: string | undefined) => (list === "*" ? list : [list, "127.0.0.1"].filter(Boolean).join());
  return { no_proxy: extended(env.no_proxy || env.NO_PROXY), NO_PROXY: extended(env.NO_PROXY || env.no_proxy) };
}

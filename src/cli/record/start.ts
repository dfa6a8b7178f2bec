import { InputError } from "../../capture/input-error.ts";
import { LOOPBACK_NAMES } from "../../recorder/address.ts";
import { type Recorder, startRecorder } from "../../recorder/recorder.ts";
import type { RecordingOptions } from "../../recorder/recording.ts";
import { proxyFor } from "../../recorder/upstreams.ts";
import { feedToken } from "./token.ts";
import type { Upstream } from "./upstreams.ts";

export const DEFAULT_PORT = 8484;
const LAST_PORT = 65_535;

export function portOf(typed: string): number {
  if (/^\d+$/.test(typed) && Number(typed) <= LAST_PORT) return Number(typed);
  throw new InputError(`--port takes a number from 0 to ${LAST_PORT}.`);
}

/** `fixed` is how many of the upstreams need a port that stays the same from run to run. */
export async function start(
  upstreams: Upstream[],
  { port, fixed, ...options }: RecordingOptions & { port: number | undefined; fixed: number },
): Promise<Recorder> {
  const isUpstreams = (wanted: number) =>
    upstreams.some(({ url }) => LOOPBACK_NAMES.includes(url.hostname) && Number(url.port || 80) === wanted);
  const ports = upstreams.map((_, i) => {
    const wanted = (port ?? DEFAULT_PORT) + i;
    if (port === 0 || i >= fixed) return [0];
    if (port === undefined) return isUpstreams(wanted) ? [0] : [wanted, 0];
    if (isUpstreams(wanted)) throw new InputError(`Port ${wanted} is the upstream's own. Choose another with --port.`);
    return [wanted];
  });
  try {
    for (const { url } of upstreams) proxyFor(url.origin);
    return await startRecorder({
      ...options,
      ports,
      routes: upstreams.map(({ route }) => route),
      token: await feedToken(),
    });
  } catch (error) {
    const { code, syscall, message, port: refused } = error as NodeJS.ErrnoException & { port?: number };
    if (syscall === "listen") {
      const why = code === "EADDRINUSE" ? "in use" : "not open to you";
      throw new InputError(`Port ${refused} is ${why}. Choose another with --port.`);
    }
    if (message.startsWith("EEXIST"))
      throw new InputError(`${options.out} exists, and is never overwritten. Name a new file with --out.`);
    throw new InputError(`Cannot start recording: ${message}`);
  }
}

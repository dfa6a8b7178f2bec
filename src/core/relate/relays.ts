import type { Call } from "../read/call.ts";
import { isFromUser } from "../read/prompt/block.ts";

/** The two clocks are one machine's, read by two programs. */
const SLACK_MS = 1000;

/** Whether the app's server made this provider call to answer this browser call. */
export function isBehind(browser: Call, server: Call): boolean {
  const delay = server.startedAt - browser.startedAt;
  if (delay < -SLACK_MS || delay > (browser.timing.totalMs ?? 0) + SLACK_MS) return false;
  const said = ({ prompt }: Call) => prompt.blocks.filter(isFromUser);
  const question = said(browser).at(-1)?.text.trim();
  return question !== undefined && said(server).some(({ text }) => text.includes(question));
}

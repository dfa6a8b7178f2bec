import { placeOfText } from "../common/text.ts";
import type { Call } from "../read/call.ts";
import { isFromUser } from "../read/prompt/block.ts";

/** The two clocks are one machine's, read by two programs. */
const SLACK_MS = 1000;

/** A shorter question, such as "hi" or "ok", turns up in unrelated text by chance. */
const TELLING_LENGTH = 24;

const lastQuestion = ({ prompt: { blocks } }: Call) =>
  String((blocks.findLast(isFromUser) ?? blocks.at(-1))?.text ?? "").trim();

/** Whether the app's server made this provider call to answer this browser call. */
export function isBehind(browser: Call, server: Call): boolean {
  const delay = server.startedAt - browser.startedAt;
  if (delay < -SLACK_MS || delay > (browser.timing.totalMs ?? 0) + SLACK_MS) return false;
  // A call that went straight to the provider has no server behind it.
  if (browser.host === server.host && !browser.partial) return false;
  const question = lastQuestion(browser);
  if (!question) return false;
  if (question.length >= TELLING_LENGTH)
    return server.prompt.blocks.some(({ text }) => placeOfText(text, question) >= 0);
  const asked = lastQuestion(server);
  // A server may put a label or a tag around it, on a line of its own.
  return asked.split(/\n|: |<[^<>]*>/).some((part) => part.trim() === question) || asked === question;
}

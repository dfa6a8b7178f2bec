import { sumKnown } from "../../common/lists.ts";
import { readMessage, readTool } from "../prompt/readers.ts";
import { objectsOf } from "./events.ts";
import type { Format, ReplyReader } from "./format.ts";
import { callText } from "./format.ts";
import type { Sent } from "./usage.ts";
import { exclusiveCounts, inclusiveCounts, orZero } from "./usage.ts";

/** AG-UI, as TanStack AI and CopilotKit speak it: the browser sends the history, and the app's server adds the rest. */
export const agUi: Format = {
  api: "ag-ui",
  recognises: ({ body }) => body.has("threadId") && body.has("runId") && "role" in body.firstOf("messages"),
  layout: { tools: { keys: ["tools"], read: readTool }, messages: { keys: ["messages"], read: readMessage } },
};

interface Usage {
  model?: string;
  inputTokens?: Sent;
  outputTokens?: Sent;
  cachedInputTokens?: Sent;
  cacheWriteInputTokens?: Sent;
}

interface Wire {
  type?: string;
  delta?: string;
  toolCallName?: string;
  usage?: Usage[];
  metadata?: { tanstack?: { model?: string; source?: { provider?: string } } };
}

export const readAgUiReply: ReplyReader = (events) => {
  const wire = objectsOf<Wire>(events);
  if (!wire.some(({ type }) => type === "RUN_STARTED")) return null;
  const ends = wire.filter(({ type }) => type === "RUN_FINISHED");
  const passes = ends.flatMap(({ usage }) => usage ?? []);
  const total = (field: Exclude<keyof Usage, "model">) => sumKnown(passes, (usage) => usage[field]);
  const counts = {
    input: total("inputTokens"),
    output: total("outputTokens"),
    read: total("cachedInputTokens"),
    write: total("cacheWriteInputTokens"),
  };
  const tanstack = wire.findLast(({ metadata }) => metadata?.tanstack)?.metadata?.tanstack;
  // The protocol's input includes the cache counts, but TanStack AI passes Claude's on without them.
  const isExclusive =
    tanstack?.source?.provider === "anthropic" || orZero(counts.input) < orZero(counts.read) + orZero(counts.write);
  return {
    fromApp: true,
    model: passes[0]?.model ?? tanstack?.model,
    answer: wire
      .map(({ delta, toolCallName }) => (typeof delta === "string" ? delta : callText(toolCallName)))
      .join(""),
    finished: ends.length > 0,
    usage: (isExclusive ? exclusiveCounts : inclusiveCounts)(counts),
    severalPasses: passes.length > 1 || wire.some(({ type }) => type === "TOOL_CALL_RESULT"),
  };
};

import { APIS, entryOf, scenario } from "../scenario.ts";
import { wireProvider } from "./wire.ts";

const withLast = (chat, change) => ({ ...chat, messages: chat.messages.with(-1, change(chat.messages.at(-1))) });
const reminder = (i) =>
  `Reminder ${i}: ${"keep to the task that you were given, and ask before you delete a file. ".repeat(9)}`;

/** Each turns the conversation, at its `i`th request, into what a faulty app would send. */
export const FAULTS = {
  clock: (chat, i) => ({ ...chat, system: `You are an agent. It is 10:${10 + i}:00 now.\n${chat.system}` }),
  "clock in a tool": (chat, i) => ({
    ...chat,
    tools: chat.tools.with(0, {
      ...chat.tools[0],
      description: `It is 10:${10 + i}:00 now. ${chat.tools[0].description}`,
    }),
  }),
  "shuffled tools": (chat, i) => ({ ...chat, tools: [...chat.tools.slice(i % 3), ...chat.tools.slice(0, i % 3)] }),
  "a tool comes late": (chat, i) => ({ ...chat, tools: i < 3 ? chat.tools.slice(0, -1) : chat.tools }),
  "reordered keys": (chat, i) => ({
    ...chat,
    tools: chat.tools.map((tool) => ({
      ...tool,
      schema: i % 2 ? Object.fromEntries(Object.entries(tool.schema).reverse()) : tool.schema,
    })),
  }),
  reminder: (chat, i) => withLast(chat, (last) => ({ ...last, text: `${last.text}\n\n${reminder(i)}` })),
  window: (chat) => ({ ...chat, messages: [chat.messages[0], ...chat.messages.slice(1).slice(-6)] }),
  pruning: (chat) => ({
    ...chat,
    messages: chat.messages.map((message, i, all) =>
      message.role === "tool" && i < all.length - 3 ? { ...message, text: "[cleared]" } : message,
    ),
  }),
  "dropped thoughts": (chat) => ({
    ...chat,
    messages: chat.messages.map((message, i, all) =>
      i === all.length - 2 ? { ...message, reasoning: `Step ${i}. ${chat.system.slice(0, 900)}` } : message,
    ),
  }),
};

export const MARKS = {
  usual: undefined,
  none: () => [],
  "the end": (last) => [last],
  "the system prompt": (_, head) => [head],
};

/** A session of a faulty app, as the wire provider served it. */
export function faultySession({
  api,
  model,
  faults,
  marks = "usual",
  turns = 8,
  pause = 10_000,
  talks = false,
  seed = 1,
}) {
  const run = scenario(api, { model, seed });
  const gateway = api === "chat" &&
    model?.includes("claude") && { url: "https://openrouter.ai/api/v1/chat/completions" };
  for (let i = 0; i < turns; i++) {
    if (i) talks ? run.talk() : run.grow();
    run.send({
      chat: faults.reduce((chat, fault) => FAULTS[fault](chat, i), run.chat),
      marks: MARKS[marks],
      pause,
      ...gateway,
    });
  }
  return served(run.entries, api, run.chat.model);
}

/** These requests with the responses that the wire provider gives them, from a cold cache. */
export function served(entries, api, model) {
  const serve = wireProvider();
  return entries.map(({ request: { url, postData }, startedDateTime }, i) => {
    const at = Date.parse(startedDateTime);
    const usage = { ...serve({ url, body: JSON.parse(postData.text), at }), output: 60 };
    const response = APIS[api].response({ id: `answer_${i}`, model, answer: "Done.", usage });
    return entryOf({ url, body: postData.text, at, response });
  });
}

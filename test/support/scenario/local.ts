// A local server with one slot, whose tokens are characters. It shares no code with the analysis.
import { entryOf, START } from "../scenario.ts";

const textOf = ({ content, tool_calls: calls = [] }) =>
  [content ?? []]
    .flat()
    .map((part) => part.text ?? part)
    .join("") + calls.map((call) => call.function.arguments).join("");

const render = ({ prompt, messages }) =>
  prompt ?? `${messages.map((message) => `<${message.role}>${textOf(message)}\n`).join("")}<assistant>`;

/** The entries of these bodies, each answered with the message that `answerTo` gives for its index. */
export function servedLocally(bodies, answerTo = () => ({ content: "Done." })) {
  let held = "";
  return bodies.map((body, i) => {
    const [prompt, message] = [render(body), answerTo(i)];
    let read = 0;
    while (read < prompt.length - 1 && prompt[read] === held[read]) read++;
    held = prompt + textOf(message);
    const timings = { cache_n: read, prompt_n: prompt.length - read, predicted_n: textOf(message).length };
    return entryOf({
      url: `http://127.0.0.1:8080/v1/${body.prompt ? "" : "chat/"}completions`,
      at: START + i * 10_000,
      body: { model: "local", max_tokens: 500, ...body },
      response: { model: "local", choices: [{ message, finish_reason: "stop" }], timings },
    });
  });
}

import { createAnthropic } from "@ai-sdk/anthropic";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { generateText, streamText } from "ai";
import OpenAI from "openai";

// The script of the page in sdk-api.ts. Like an app's, its clients are made as it loads, before Coldbyte can enter it.

const origins = JSON.parse(document.body.dataset.origins);
const options = { apiKey: "none", dangerouslyAllowBrowser: true, maxRetries: 0 };
const clients = origins.map((origin) => ({
  anthropic: new Anthropic({ ...options, baseURL: origin }),
  openai: new OpenAI({ ...options, baseURL: `${origin}/v1` }),
  google: new GoogleGenAI({ apiKey: "none", httpOptions: { baseUrl: origin } }),
  ai: createAnthropic({ apiKey: "none", baseURL: `${origin}/v1` }),
}));

const claude = "claude-sonnet-4-6";
const user = (content) => [{ role: "user", content }];

/** Each gives the answer, or something to iterate over. */
const SDKS = [
  ({ anthropic }, text, stream, signal) =>
    anthropic.messages.create({ model: claude, max_tokens: 64, messages: user(text), stream }, { signal }),
  ({ openai }, text, stream, signal) =>
    openai.chat.completions.create({ model: "gpt-4.1", messages: user(text), stream }, { signal }),
  ({ openai }, text, stream, signal) => openai.responses.create({ model: "gpt-5", input: text, stream }, { signal }),
  ({ google }, text, stream, abortSignal) =>
    google.models[stream ? "generateContentStream" : "generateContent"]({
      model: "gemini-2.5-flash",
      contents: text,
      config: { abortSignal },
    }),
  ({ ai }, prompt, stream, abortSignal) => {
    const call = { model: ai(claude), prompt, abortSignal, maxRetries: 0, onError() {} };
    return stream ? streamText(call).textStream : generateText(call);
  },
];

/** Makes call `number` with one of the SDKs, in turn. `onFirst` is given a way to stop the stream. */
async function askModel(number, { text = "", stream = true, onFirst = () => {} }) {
  const controller = new AbortController();
  const client = clients[Math.floor(number / SDKS.length) % clients.length];
  const answer = await SDKS[number % SDKS.length](client, `call #${number} ${text}`, stream, controller.signal);
  let first = true;
  for await (const _ of stream ? answer : []) {
    if (first) onFirst(() => controller.abort());
    if (controller.signal.aborted) break;
    first = false;
  }
}

/** Makes the calls at once. Resolves when each has had its first chunk; `window.ended` when each has ended. */
window.askAll = (numbers, { onFirst, onEnd, ...rest } = {}) => {
  const calls = numbers.map((number) => {
    const { promise: started, resolve, reject } = Promise.withResolvers();
    const ended = askModel(number, { ...rest, onFirst: (stop) => resolve(onFirst?.(stop)) }).then(() =>
      onEnd?.(number),
    );
    ended.then(resolve, reject);
    return { started, ended };
  });
  window.ended = Promise.all(calls.map(({ ended }) => ended)).then(() => {});
  return Promise.all(calls.map(({ started }) => started)).then(() => {});
};

window.keptFetch = fetch.bind(window);
window.ended = null;
window.origins = origins;

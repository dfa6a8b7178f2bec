// The shapes that traffic takes, as HAR entries. `scale` multiplies the number of calls; COLDBYTE_SEED varies the text.
import { createHash } from "node:crypto";
import { APIS, entryOf, START, writer } from "../support/scenario.ts";

const SEED = Number(process.env.COLDBYTE_SEED ?? 1);
const BYTES_PER_TOKEN = 4;

const user = (text) => ({ role: "user", text });
const answer = (text) => ({ role: "assistant", text });

/** Sends calls one after another. Each reports `repeated` characters as read, or else all that its thread's last call sent. */
function caller(apiName = "chat") {
  const api = APIS[apiName];
  const text = writer(SEED);
  const standard = text.prose(7500);
  const lastSizes = new Map();
  let calls = 0;
  function call(
    messages,
    { system = standard, tools = [], thread, repeated, said = "Done.", spell = JSON.stringify, time } = {},
  ) {
    const chat = { model: api.model, tools, system, messages };
    const body = spell({
      ...api.body(chat, () => false),
      ...(apiName === "anthropic" && { cache_control: { type: "ephemeral" } }),
    });
    const size =
      system.length + messages.reduce((sum, one) => sum + (one.text?.length ?? 0) + (one.image ? 5000 : 0), 0);
    const known = calls ? (repeated ?? lastSizes.get(thread) ?? standard.length) : 0;
    lastSizes.set(thread, size);
    const read = 128 * Math.floor(Math.min(known, size) / BYTES_PER_TOKEN / 128);
    const rest = Math.ceil(size / BYTES_PER_TOKEN) - read;
    const usage = {
      read,
      output: 40,
      ...(apiName === "anthropic" ? { uncached: 3, write: rest } : { uncached: rest, write: 0 }),
    };
    const response = api.response({
      id: `answer_${text.hex(24)}`,
      model: api.model,
      answer: said,
      usage,
      stream: said.length > 100,
    });
    return entryOf({ url: api.url(chat), body, response, at: START + 2000 * calls++, time });
  }
  return { text, call, system: standard.length };
}

function* conversation(calls, say, spell) {
  const { text, call } = caller();
  for (const messages = []; messages.length < 2 * calls; messages.push(answer(say(text, 300)))) {
    messages.push(user(say(text, 2800)));
    yield call(messages, { spell });
  }
}

function* questions(scale, lead) {
  const { text, call, system } = caller();
  const document = text.prose(700_000);
  for (let i = 0; i < 28 * scale; i++)
    yield call([user(`${lead(i)}${document}\n\nQuestion: ${text.prose(80)}`)], {
      repeated: system + (lead(i) ? 0 : document.length),
    });
}

const chinese = (text, length) =>
  Array.from({ length: length / 6 }, () => String.fromCharCode(0x4e00 + text.below(2500))).join("");
const asPython = (body) =>
  JSON.stringify(body).replace(/[^\0-~]/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`);
const noise = (seed, bytes) =>
  createHash("shake256", { outputLength: bytes }).update(`${SEED} ${seed}`).digest("base64");

export const SHAPES = {
  append: (scale) => conversation(30 * scale, (text, length) => text.code(length)),
  *window(scale) {
    const { text, call, system } = caller();
    for (const messages = []; messages.length < 400 * scale; messages.push(answer(text.prose(1100)))) {
      messages.push(user(text.prose(600)));
      yield call(messages.slice(-99), { repeated: messages.length > 99 ? system : undefined });
    }
  },
  *screenshots(scale) {
    const { text, call, system } = caller("anthropic");
    const messages = [];
    for (let i = 0; i < 20 * scale; i++) {
      messages.push({ ...user(text.prose(60)), image: noise(i, 280_000) });
      if (i > 2) messages.at(-7).image = undefined;
      yield call(messages, { repeated: i > 2 ? system : undefined });
      messages.push(answer(text.prose(150)));
    }
  },
  *transcript(scale) {
    const { text, call, system } = caller();
    let transcript = "";
    for (let i = 0; i < 60 * scale; i++) {
      const repeated = system + transcript.length;
      transcript += `${text.word()}: ${text.prose(850)}\n`;
      yield call([user(`${transcript}What is open?`)], { repeated });
    }
  },
  document: (scale) => questions(scale, () => ""),
  "document-clock": (scale) => questions(scale, (i) => `Now: ${new Date(START + 2000 * i).toISOString()}\n`),
  *rag(scale) {
    const { text, call, system } = caller();
    const passages = Array.from({ length: 70 }, () => text.prose(1900));
    for (let i = 0; i < 200 * scale; i++) {
      const found = new Set();
      while (found.size < 20) found.add(text.pick(passages));
      yield call([user(`${[...found].join("\n\n")}\n\nQuestion: ${text.prose(80)}`)], { repeated: system });
    }
  },
  *oneshot(scale) {
    const { text, call, system } = caller();
    for (let i = 0; i < 2000 * scale; i++) yield call([user(text.prose(1100))], { repeated: system });
  },
  *eval(scale) {
    const { text, call } = caller();
    const [task, ...files] = Array.from({ length: 6 }, () => text.code(1600));
    for (let batch = 0; batch < 10 * scale; batch++) {
      const threads = Array.from({ length: 10 }, (_, i) => [user(`${task}\nInput ${batch}.${i}: ${text.prose(50)}`)]);
      for (const file of files)
        for (const thread of threads) {
          yield call(thread, { thread });
          thread.push(answer(text.prose(200)), user(file));
        }
    }
  },
  *streams(scale) {
    const { text, call } = caller();
    for (let thread = 0; thread < scale; thread++)
      for (const messages = []; messages.length < 20; ) {
        const said = text.prose(50_000);
        yield call([...messages, user("Go on.")], { thread, said });
        messages.push(user("Go on."), answer(said.slice(0, 4000)));
      }
  },
  *findings(scale) {
    const { text, call } = caller();
    for (let app = 0; app < 300 * scale; app++) {
      const [system, description, question] = [text.prose(6000), text.prose(200), user(text.prose(200))];
      for (const messages of [[question], [question, answer("Done."), user("And now?")]])
        yield call(messages, {
          system: app % 2 ? system : `Run id: ${text.hex(32)}\n${system}`,
          tools: [{ name: `tool_${app}`, description: description + (app % 2 ? messages.length : ""), schema: {} }],
          repeated: 0,
        });
    }
  },
  *assets(scale) {
    const text = writer(SEED);
    for (const call of conversation(30, (own, length) => own.prose(length))) {
      for (let i = 0; i < 20 * scale; i++) {
        const asset = entryOf({
          url: `https://app.example.com/${text.hex(8)}`,
          body: "",
          response: i % 3 ? text.code(30_000) : noise(i, 40_000),
        });
        yield { ...asset, request: { ...asset.request, method: "GET", postData: undefined } };
      }
      yield call;
    }
  },
  /** In order of finishing. One call in fifty outlasts the next 150. */
  *overlap(scale) {
    const { text, call } = caller();
    const entries = [];
    for (let thread = 0; thread < 100 * scale; thread++)
      for (const messages = []; messages.length < 20; messages.push(answer(text.prose(300)))) {
        messages.push(user(text.prose(600)));
        entries.push(call(messages, { thread, time: entries.length % 50 === 9 ? 300_000 : 1500 }));
      }
    const end = ({ startedDateTime, time }) => Date.parse(startedDateTime) + time;
    yield* entries.sort((a, b) => end(a) - end(b));
  },
  "chinese-escaped": (scale) => conversation(25 * scale, chinese, asPython),
  "chinese-indented": (scale) => conversation(25 * scale, chinese, (body) => JSON.stringify(body, null, 2)),
};

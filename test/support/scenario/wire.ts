// A provider as it is seen from the wire: what it reads in a body, what it refuses, and what it bills. It shares no code with the analysis.
import { providerCache } from "./cache.ts";

const MINUTE = 60_000;
const list = (value) => [value ?? []].flat();
const sorted = (value) =>
  JSON.stringify(value, (_, item) =>
    item?.constructor === Object ? Object.fromEntries(Object.entries(item).sort()) : item,
  );
const markIn = (part) => part?.cache_control ?? part?.prompt_cache_breakpoint;
const unmarked = (key, value) => (key === "cache_control" || key === "prompt_cache_breakpoint" ? undefined : value);
const textIn = (content) =>
  list(content)
    .map((part) => (typeof part === "string" ? part : (part.text ?? JSON.stringify(part, unmarked))))
    .join("");

function unitOf(part, role, message) {
  const call = part.toolUse ?? part.functionCall ?? (/^(tool_use|function|\w+_call)$/.test(part.type) && part);
  const result =
    part.toolResult ?? part.functionResponse ?? ((role === "tool" || /_result$|_output$/.test(part.type)) && part);
  const said = result ? (result.content ?? result.output ?? result.response) : (part.text ?? part);
  const thinks = part.thought || part.reasoningContent || /thinking|reasoning/.test(part.type);
  const kind = role === "tools" ? "tool" : thinks ? "thought" : result ? "result" : call ? "call" : "text";
  const named = result || call;
  const id = named?.call_id ?? named?.tool_use_id ?? named?.tool_call_id ?? named?.toolUseId ?? named?.id;
  return { role, kind, id, message, text: textIn(said), mark: markIn(part) ?? markIn(list(said).at(-1)) };
}

/** The units of a body in the order that they are read. */
export function unitsIn(body) {
  const units = [];
  const add = (parts, role, message) => {
    for (const part of list(parts)) {
      if (part.cachePoint) units.at(-1).mark = part.cachePoint;
      else if (!part.defer_loading && !part.text?.startsWith("x-anthropic-billing"))
        units.push(unitOf(part, role, message));
    }
  };
  add(
    list(body.tools ?? body.toolConfig?.tools).flatMap((tool) => tool.functionDeclarations ?? tool),
    "tools",
  );
  add(body.system ?? body.instructions ?? body.systemInstruction?.parts, "system");
  const messages = list(body.messages ?? body.input ?? body.contents ?? body.prompt);
  function addMessage(message, i) {
    const role = message.role === "model" ? "assistant" : message.role;
    if (message.clear_at && messages.slice(i).some((later) => later.role === "user")) return;
    if (message.tools) return add(message.tools, "tools");
    if (typeof message === "string") return add(message, "user", i);
    if (!role || role === "tool") return add(message, role ?? (/output$/.test(message.type) ? "tool" : "assistant"), i);
    if (message.reasoning_content) add({ type: "reasoning", text: message.reasoning_content }, role, i);
    add(message.content || message.parts, role, i);
    add(message.tool_calls, role, i);
  }
  messages.forEach(addMessage);
  return units;
}

/** What the model is given, whatever the breakpoints, the places where a text is cut, and the order of tools and keys. */
export function contentIn(body) {
  const units = unitsIn(body);
  const tools = units.filter(({ kind }) => kind === "tool").map(({ text }) => sorted(JSON.parse(text)));
  const rest = units.filter(({ kind }) => kind !== "tool");
  return [
    tools.sort(),
    rest.map(({ role, text }, i) => (role === rest[i - 1]?.role ? text : `<${role}>${text}`)).join(""),
  ];
}

/** The reasons for which a provider would refuse this body. */
export function refusalsOf(body, url) {
  const units = unitsIn(body);
  const marked = units.filter(({ mark }) => mark);
  const messages = list(body.messages ?? body.input ?? body.contents);
  const isConverse = url.includes("/converse");
  const isGpt = /^gpt/.test(body.model ?? "");
  const calls = units.filter(({ kind }) => kind === "call");
  const isAnswered = (call) => {
    const after = units.slice(units.indexOf(call)).filter(({ role }) => role !== "assistant");
    const others = after.findIndex(({ kind }) => kind !== "result");
    return after.slice(0, others < 0 ? undefined : others).some(({ id }) => id === call.id);
  };
  const tools = units.flatMap(({ kind, text }) => (kind === "tool" ? (/"name":"[^"]*"/.exec(text) ?? []) : []));
  const reasons = {
    "more than 4 breakpoints": !isGpt && marked.length + Number(Boolean(body.cache_control)) > 4,
    "a long lifetime after a short one": marked.some(
      ({ mark }, i) => mark.ttl === "1h" && i && marked[i - 1].mark.ttl !== "1h",
    ),
    "a breakpoint on a thought": marked.some(({ kind }) => kind === "thought"),
    "a breakpoint that is not on input":
      isGpt && marked.some(({ role, mark }) => /assistant|tools/.test(role) || mark.mode !== "explicit"),
    "a breakpoint on a passing message": marked.some(({ message }) => messages[message]?.clear_at),
    "instructions that are no string": body.instructions !== undefined && typeof body.instructions !== "string",
    "an empty text": units.some(({ kind, text }) => kind === "text" && !text.trim()),
    "an empty message": messages.some(
      (message) => (message.content ?? message.parts)?.length === 0 && !message.tool_calls,
    ),
    "a bare string among parts": messages.some(({ content, parts }) =>
      list(parts ?? (Array.isArray(content) ? content : [])).some((part) => typeof part === "string"),
    ),
    "a call with no result right after it": !calls.every(isAnswered),
    "a result with no call": units.some(({ kind, id }) => kind === "result" && !calls.some((call) => call.id === id)),
    "a tool defined twice": new Set(tools).size < tools.length,
    "the model's own words last": units.at(-1)?.role === "assistant",
    "roles that do not alternate":
      isConverse && messages.some(({ role }, i) => role !== (i % 2 ? "assistant" : "user")),
  };
  return Object.keys(reasons).filter((reason) => reasons[reason]);
}

function cacheFor(model) {
  if (/claude/.test(model))
    return { breakpoints: true, minimum: /opus-4-[56]|haiku-4/.test(model) ? 4096 : /opus-5/.test(model) ? 512 : 1024 };
  if (/gpt-(5\.[6-9]|6)/.test(model))
    return { breakpoints: true, implicit: true, lookback: 400, lifetime: 30 * MINUTE };
  if (/gpt/.test(model)) return { step: /gpt-5\.5/.test(model) ? 2048 : 128, lifetime: 30 * MINUTE };
  return { minimum: /gemini/.test(model) ? 2048 : 1, lifetime: 24 * 60 * MINUTE };
}

/** Gives the function that serves one request after another, and returns each one's usage. */
export function wireProvider() {
  const caches = new Map();
  return ({ url, body, at, wait = 600 }) => {
    const model = body.model ?? /models?\/([^/:]+)/.exec(url)?.[1] ?? "";
    const rules = cacheFor(model);
    if (!caches.has(model)) caches.set(model, providerCache(rules));
    const units = unitsIn(body);
    const last = rules.implicit
      ? units.findLast(({ role }) => role === "user" || role === "tool")
      : body.cache_control && units.findLast(({ role }) => role !== "system");
    if (last) last.mark ??= body.cache_control ?? {};
    const ends = (test) => units.flatMap(({ mark }, i) => (mark && test(mark) ? i + 1 : []));
    const firstMessage = units.find(({ message }) => message !== undefined);
    const thinking = JSON.stringify([body.thinking, body.output_config?.effort ?? "high"]);
    return caches.get(model)({
      units: units.map((unit) => `${unit === firstMessage ? thinking : ""}${unit.role} ${unit.id ?? ""} ${unit.text}`),
      scope: JSON.stringify([body.reasoning?.effort ?? body.reasoning_effort, body.prompt_cache_key]),
      marks: ends(() => true),
      long: ends((mark) => mark.ttl === "1h" || body.prompt_cache_options?.ttl === "12h"),
      at,
      answerAt: at + wait,
    });
  };
}

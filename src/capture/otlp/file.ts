import { getOrAdd } from "../../core/common/lists.ts";
import type { Exchange } from "../../core/contract/exchange.ts";
import type { Bytes } from "../bytes.ts";
import type { EntryReader } from "../entry.ts";
import { InputError } from "../input-error.ts";
import { objectsAt } from "../logs/objects.ts";
import type { OnNotice, Reading } from "../reading.ts";
import { Skips } from "../skips.ts";
import { type Content, contentOf, contentOfEvent } from "./content.ts";
import { entryOf } from "./rebuild.ts";
import { isInference, type Span, spanOf } from "./span.ts";
import { attributesOf, type Item } from "./wire.ts";

/** Spans, log records and their scopes stand this deep: { resourceSpans: [{ scopeSpans: [{ spans: [{ */
const ITEM_DEPTH = 4;

const NO_PROMPTS =
  "These traces hold no prompts. Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT, or turn on your instrumentation's own option to record messages. If it writes them as log records, give the spans and the logs together.";

/** Reads OTLP JSON: one export, or one on each line. */
export async function* readTraces(bytes: Bytes, reading: Reading): AsyncIterable<Exchange> {
  const { entries, waiting, onNotice } = reading;
  const traces = getOrAdd(waiting ?? new Map(), "otlp", () => new Traces(entries)) as Traces;
  for await (const found of objectsAt(bytes, ITEM_DEPTH)) yield* traces.add(found);
  if (!waiting) yield* traces.finish(onNotice);
}

class Traces {
  private readonly skips = new Skips("Span", "it is damaged or was cut off");
  /** Spans that wait for the end, for their log records or to learn what an absent count means. */
  private readonly waiting = new Map<string, Span>();
  private readonly contents = new Map<string, Content[]>();
  /** Waiting calls repeat their messages, and hold each once. */
  private readonly held = new Map<string, unknown>();
  private readonly answers = new Map<string, Span[]>();
  private readonly seen = new Set<string>();
  /** Scopes whose input count leaves out cached tokens, against the conventions. */
  private readonly exclusive = new Set(["@traceloop/instrumentation-anthropic"]);
  private readonly reportingReads = new Set<string>();
  private scope = "";
  private spans = 0;
  private read = 0;

  constructor(private readonly entries: EntryReader) {}

  *add(found: { json: string } | { flaw: string }): Iterable<Exchange> {
    try {
      if ("flaw" in found) throw new InputError(found.flaw);
      const item: Item = JSON.parse(found.json);
      if (item.startTimeUnixNano !== undefined) yield* this.addSpan(item, this.spans++);
      else if (item.spanId) this.hold(keyOf(item), contentOfEvent(item));
      else if (item.name) this.scope = item.name;
    } catch (error) {
      this.skips.addError(Math.max(0, this.spans - 1), error);
    }
  }

  *finish(onNotice: OnNotice): Iterable<Exchange> {
    for (const [key, span] of this.waiting) {
      try {
        yield* this.rebuild(span, joined(this.contents.get(key) ?? []));
      } catch (error) {
        this.skips.addError(span.index, error);
      }
    }
    if (!this.read) throw new InputError([NO_PROMPTS, this.skips.notice].join(" ").trim());
    this.skips.tell(onNotice);
  }

  private *addSpan(item: Item, index: number): Iterable<Exchange> {
    const attributes = attributesOf(item.attributes);
    if (!isInference(attributes)) return;
    const span = spanOf(item, attributes, index);
    const key = item.spanId ? keyOf(item) : String(index);
    // An exporter that tries again may write a span twice.
    if (this.seen.has(`${key} ${span.startedAt}`)) return;
    this.seen.add(`${key} ${span.startedAt}`);

    const { usage } = span;
    const cached = (usage.read ?? 0) + (usage.write ?? 0);
    const { scope } = this;
    if (usage.input !== undefined && span.api === "anthropic-messages") {
      if (usage.input < cached) this.exclusive.add(scope);
      if (this.exclusive.has(scope)) usage.input += cached;
    }
    if (usage.read !== undefined) this.reportingReads.add(span.origin);

    const content = joined([contentOf(attributes), ...(item.events ?? []).map(contentOfEvent)]);
    if (hasPrompt(content) && usage.read !== undefined) yield* this.rebuild(span, content);
    else {
      this.hold(key, content);
      this.waiting.set(key, span);
    }
  }

  private hold(key: string, content: Content): void {
    const once = <T>(list: T[]) => list.map((item) => getOrAdd(this.held, JSON.stringify(item), () => item) as T);
    const { system, tools, messages, answer } = content;
    if (!system.length && !tools.length && !messages.length && !answer.length) return;
    getOrAdd(this.contents, key, () => []).push({
      ...content,
      system: once(system),
      tools: once(tools),
      messages: once(messages),
    });
  }

  private rebuild(span: Span, content: Content): Exchange[] {
    if (this.isCounted(span)) return [];
    if (!hasPrompt(content)) throw new InputError("it holds no prompt");
    // Some providers leave out a count of zero, and so an instrumentation that never records it would read as misses.
    const isZeroImplied = span.api === "gemini-generate" || span.origin.endsWith("groq.com");
    const usage = isZeroImplied && !this.reportingReads.has(span.origin) ? {} : span.usage;
    const exchanges = this.entries.read(entryOf({ ...span, usage }, content), span.index, "server");
    if (!exchanges.length) throw new InputError("it names no model");
    this.read++;
    if (span.answerId) getOrAdd(this.answers, span.answerId, () => []).push(span);
    return exchanges;
  }

  /** A framework and the SDK under it may each trace one call: the same answer, in one span within another. */
  private isCounted(span: Span): boolean {
    const within = (inner: Span, outer: Span) => inner.startedAt >= outer.startedAt && endOf(inner) <= endOf(outer) + 1;
    const others = this.answers.get(span.answerId ?? "") ?? [];
    return others.some((other) => other.traceId === span.traceId && (within(span, other) || within(other, span)));
  }
}

const keyOf = ({ traceId, spanId }: Item): string => `${traceId} ${spanId}`.toLowerCase();
const endOf = ({ startedAt, totalMs = 0 }: Span): number => startedAt + totalMs;

/** With content capture off, some instrumentations still write the roles and the names of tools. */
const hasPrompt = ({ messages }: Content): boolean =>
  messages.some(
    ({ role, parts }) => role !== "assistant" && parts.some((part) => Object.values(part).filter(Boolean).length > 1),
  );

/** A span and its events may both tell the whole content, and then the first counts. */
function joined(contents: Content[]): Content {
  const first = <K extends "system" | "tools" | "answer">(key: K) =>
    contents.find((content) => content[key].length)?.[key] ?? [];
  const whole = contents.find(({ messages, inPieces }) => messages.length && !inPieces);
  return {
    system: first("system"),
    tools: first("tools"),
    messages: whole?.messages ?? contents.flatMap(({ messages }) => messages),
    answer: first("answer"),
  };
}

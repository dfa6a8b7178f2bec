import { MAX_DEPTH, tryParse } from "../common/json/scan.ts";
import { flatMap } from "../common/lists.ts";
import { detach } from "../common/text.ts";
import { urlOf } from "../common/url.ts";
import { CAVEATS } from "../contract/caveats.ts";
import type { Exchange, Timing } from "../contract/exchange.ts";
import type { Caveat } from "../contract/report.ts";
import type { Rules } from "../providers/rules.ts";
import { ACCOUNT_HEADER } from "../providers/rules.ts";
import { rulesFor } from "../providers/table.ts";
import type { Body } from "./body/body.ts";
import { eventsOf } from "./formats/events.ts";
import type { Continuation, Format, Request } from "./formats/format.ts";
import { type DecodedReply, decodeReply, FORMATS, formatOf, formatOfPath, otherProtocol } from "./formats/formats.ts";
import { cachedContentOf } from "./formats/gemini-caches.ts";
import { heldBlock } from "./prompt/block.ts";
import { type Prompt, readPrompt, withHeld } from "./prompt/prompt.ts";
import { type Setting, settingsOf } from "./settings.ts";

/** All that an exchange says by itself, before it is compared with any other. */
export interface Call extends Pick<Exchange, "id" | "entry" | "source" | "startedAt" | "status"> {
  origin: string;
  host: string;
  api: string;
  /** As requested. */
  model: string | null;
  timing: Timing;
  prompt: Prompt;
  continues: Continuation | undefined;
  explicitCache: string | undefined;
  settings: Setting[];
  rules: Rules;
  /** Its answer is kept only where the cache holds answers too. */
  reply: DecodedReply;
  /** Fingerprints the key or account that was used. */
  account: string | undefined;
  failed: boolean;
  /** Only part of the prompt was seen. */
  partial: boolean;
  caveats: Caveat[];
}

/** Its message says, for the user, why a call cannot be read. */
export class UnreadableError extends Error {}

const INVALID = "The request body is not valid JSON.";

export function readCall(exchange: Exchange, body: Body): Call {
  const { id, entry, source, startedAt, status, timing, gaps } = exchange;
  const { origin, host, pathname: path } = urlOf(exchange.url);

  const reply = decodeReply(eventsOf(exchange), exchange.responseHeaders);
  const request: Request = { path, headers: exchange.requestHeaders, body, answeredIn: reply.api };
  const format = chooseFormat(exchange, request, reply);
  const refused = status >= 400;
  if (refused) reply.usage = null;

  const model = body.string("model") ?? body.string("modelId") ?? modelInPath(formatOfPath(path) ?? format, path);
  const rulesWith = (hasMarkers: boolean) =>
    rulesFor({
      // A deployment or an alias may be called anything; the response names the real model.
      model: reply.model ?? model ?? "",
      host,
      api: format.api,
      engine: reply.engine,
      hasMarkers,
      setting: (name) => body.value(name)?.toString(),
    });
  let rules = rulesWith(false);
  let prompt = promptOf(body, format, rules);
  if (prompt.markers.length) rules = rulesWith(true);
  const explicitCache = cachedContentOf(body);
  if (explicitCache) {
    prompt = withHeld(prompt, "tools", [
      heldBlock(`cachedContents/${explicitCache}`, "system", reply.usage?.read ?? 0),
    ]);
  }

  if (!rules.keepsAnswer) reply.answer = "";
  reply.error &&= detach(reply.error);

  const failed = refused || reply.error !== undefined || (status === 0 && !reply.api);
  const relayedByApp = isFinishedByServer(request, format, reply, model);
  const caveats: [boolean | undefined, Caveat][] = [
    [relayedByApp, "partial"],
    [(!reply.finished || reply.queued) && !failed && !gaps.includes("response-cut"), "stream-unfinished"],
    [reply.isMisshapen && !failed, "misshapen"],
    [reply.usage?.inconsistent, "inconsistent"],
    [reply.severalPasses && reply.usage !== null, "server-tools"],
  ];
  return {
    id,
    entry,
    source,
    startedAt,
    status,
    timing,
    origin,
    host,
    api: format.api,
    model,
    prompt,
    explicitCache,
    rules,
    failed,
    account: exchange.responseHeaders[ACCOUNT_HEADER] ?? exchange.requestHeaders[ACCOUNT_HEADER],
    continues: format.continues?.(body),
    settings: settingsOf(request, rules),
    reply,
    partial: relayedByApp || body.flaw !== null || gaps.includes("approximate"),
    caveats: [...gaps, ...flatMap(caveats, ([applies, caveat]) => (applies ? caveat : []))],
  };
}

function chooseFormat({ gaps }: Exchange, request: Request, reply: Call["reply"]): Format {
  const { flaw } = request.body;
  if (flaw === "too-deep")
    throw new UnreadableError(`The request body nests deeper than the limit of ${MAX_DEPTH} levels.`);
  if (flaw === "malformed") throw new UnreadableError(INVALID);
  const gap = gaps.find((gap) => !gap.startsWith("response"));
  // Without its body a call still counts, as long as the response says what it used.
  const format =
    formatOf(request) ??
    (flaw && reply.usage ? (formatOfPath(request.path) ?? FORMATS.find(({ api }) => api === reply.api)) : undefined);
  if (format) return format;
  const protocol = otherProtocol(request.path);
  if (protocol) throw new UnreadableError(`The call is in ${protocol}, which Coldbyte does not read.`);
  if (gap) throw new UnreadableError(CAVEATS[gap].text);
  if (flaw) throw new UnreadableError("The request body is not JSON; it may be compressed.");
  throw new UnreadableError(
    tryParse(String(request.body.text())) === undefined
      ? INVALID
      : "The request holds no prompt in a format that Coldbyte reads. If the app's server builds the prompt, run coldbyte record in front of the provider.",
  );
}

function promptOf(body: Body, format: Format, rules: Rules): Prompt {
  try {
    return readPrompt(body, format.layout, rules.unreadStart);
  } catch (error) {
    throw error instanceof SyntaxError ? new UnreadableError(INVALID) : error;
  }
}

function modelInPath(format: Format, path: string): string | null {
  const name = format.path?.exec(path)?.slice(1).find(Boolean);
  return name ? new URLSearchParams(`name=${name}`).get("name") : null;
}

/** Signs that the body went to an app, which adds to the prompt before any provider sees it. */
function isFinishedByServer(
  { path, body }: Request,
  format: Format,
  reply: Call["reply"],
  model: string | null,
): boolean {
  if (format.isFinal) return false;
  if (
    reply.fromApp ||
    format.api === "ag-ui" ||
    format.api === "ai-sdk-chat" ||
    body.has("chat_completion_source", "chat_id")
  )
    return true;
  if (format.path?.test(path)) return reply.api !== undefined && reply.api !== format.api;
  // On an app's own path, only a provider's request answered in the provider's own format has passed through untouched.
  const modelIsInBody =
    format.api !== "gemini-generate" && format.api !== "cohere-chat" && !body.has("anthropic_version");
  return (
    (modelIsInBody && model === null) ||
    (reply.api === undefined ? !reply.error : !format.api.startsWith(reply.api.split("-")[0] ?? ""))
  );
}

import { tryParse } from "../../core/common/json/scan.ts";
import { eventsOf } from "../../core/read/formats/events.ts";
import { decodeReply } from "../../core/read/formats/formats.ts";
import { pathOfApi, UNKNOWN_ORIGIN } from "../endpoints.ts";
import type { Entry, Header } from "../har/types.ts";
import { InputError } from "../input-error.ts";
import { membersOf } from "../members.ts";
import { timeOf } from "./time.ts";

/** A JSON object whose values are still text. */
class Fields {
  private readonly members: Map<string, string>;

  constructor(json = "") {
    this.members = new Map([...membersOf(json)].filter(([, value]) => value !== "null"));
  }

  spelled = (key: string) => this.members.get(key);
  has = (...keys: string[]) => keys.some((key) => this.members.has(key));
  value = (...keys: string[]) => tryParse(keys.map(this.spelled).find(Boolean) ?? "null") ?? undefined;

  /** A body may be logged as JSON, or as a string that holds it. */
  text(key: string): string | undefined {
    const spelled = this.spelled(key);
    return spelled?.startsWith('"') ? JSON.parse(spelled) : spelled;
  }
}

/** One logged call as a HAR entry. Its request and response are either HTTP messages or bare bodies. */
export function entryOf(json: string): Entry {
  const call = new Fields(json);
  if (!call.has("request")) throw new InputError('it has no "request"');
  const [sent, received] = [call.text("request"), call.text("response")];
  const [request, response] = [new Fields(sent), new Fields(received)];
  const isMessage = request.has("body", "path", "url", "method");
  const loggedStatus = Number(response.value("status", "status_code"));
  const isResponseMessage = response.has("body") || (isMessage && loggedStatus > 0);
  const answer = isResponseMessage ? response.text("body") : received;
  const headers = isMessage ? headersOf(request.value("headers")) : [];

  return {
    startedDateTime: new Date(timeOf(call.value("timestamp") ?? request.value("timestamp"))),
    time: Number(call.value("duration_ms")) || undefined,
    request: {
      method: isMessage ? String(request.value("method") ?? "POST").toUpperCase() : "POST",
      url: urlOf(isMessage ? request.value("url", "path") : undefined, headers) ?? likelyUrl(request, answer),
      headers,
      postData: { text: isMessage ? request.text("body") : sent },
    },
    response: {
      status: loggedStatus || likelyStatus(answer),
      headers: isResponseMessage ? headersOf(response.value("headers")) : [],
      content: { text: answer },
    },
  };
}

/** Loggers write an object, whose values may be lists; or a list of pairs. */
function headersOf(logged: unknown): Header[] {
  const pairs = Array.isArray(logged) ? logged : Object.entries(logged ?? {});
  return pairs.map((pair) => ({ name: String(pair.name ?? pair[0]), value: String(pair.value ?? pair[1]) }));
}

function urlOf(target: unknown, headers: Header[]): string | undefined {
  if (typeof target !== "string") return undefined;
  if (/^https?:\/\//.test(target)) return target;
  const origin = `https://${headers.find(({ name }) => /^(host|:authority)$/i.test(name))?.value ?? ""}`;
  return `${URL.canParse(origin) ? new URL(origin).origin : UNKNOWN_ORIGIN}/${target.replace(/^\//, "")}`;
}

/** The response shows which API was called. Where there is none, the request's shape is left to tell. */
function likelyUrl(request: Fields, response = ""): string {
  const reply = decodeReply(eventsOf({ response }), {});
  const model = String(request.value("model", "modelId") ?? reply.model ?? "");
  return UNKNOWN_ORIGIN + pathOfApi(reply.api, model);
}

/** An error's body may tell its status. 0 is unknown. */
function likelyStatus(answer: string | undefined): number {
  const error = new Fields(answer).value("error") as { code?: unknown; type?: unknown } | undefined;
  if (!error) return answer ? 200 : 0;
  if (Number(error.code) >= 400 && Number(error.code) < 600) return Number(error.code);
  return ERROR_STATUS.get(error.type) ?? ERROR_STATUS.get(error.code) ?? 0;
}

const ERROR_STATUS = new Map<unknown, number>([
  ["invalid_request_error", 400],
  ["authentication_error", 401],
  ["rate_limit_error", 429],
  ["rate_limit_exceeded", 429],
  ["overloaded_error", 529],
]);

import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Answer } from "./reply.ts";

export function sendJson(response: ServerResponse, value: unknown, status = 200): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
}

/** `pace` is the pause between events, in milliseconds. Every 500 tokens that were not cached add one more. */
export async function sendAnswer(response: ServerResponse, answer: Answer, stream: boolean, pace: number) {
  await sleep((pace * answer.computed) / 500);
  if (!stream) return sendJson(response, answer.json);
  response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8" });
  for (const { event, data } of answer.events) {
    response.write(`${event ? `event: ${event}\n` : ""}data: ${data === "[DONE]" ? data : JSON.stringify(data)}\n\n`);
    await sleep(pace);
  }
  response.end();
}

import { tryParse } from "../../core/common/json/scan.ts";
import type { Entry } from "./types.ts";

interface Frame {
  type?: string;
  stream_id?: string;
}

const LAST_EVENT = /^(response\.(completed|incomplete|failed)|error)$/;

/** Each `response.create` of a Responses WebSocket, with its events, as the HTTP entry that it stands for. */
export function callsOverSocket(socket: Entry): Entry[] {
  const calls: Entry[] = [];
  // Within one stream, answers come in the order of their requests.
  const waiting = new Map<string | undefined, Entry[]>();
  for (const { type: direction, time, data } of socket._webSocketMessages ?? []) {
    if (direction === "send" ? !data?.includes("response.create") : !waiting.size) continue;
    const frame = tryParse(data) as Frame | null | undefined;
    if (!frame) continue;
    const queue = waiting.get(frame.stream_id) ?? [];
    if (direction === "send" && frame.type === "response.create") {
      const call: Entry = {
        startedDateTime: new Date(time * 1000),
        request: { ...socket.request, method: "POST", postData: { text: data } },
        response: { status: 0 },
        _overSocket: true,
        _eventSourceMessages: [],
        _initiator: socket._initiator,
      };
      calls.push(call);
      waiting.set(frame.stream_id, [...queue, call]);
    } else if (direction === "receive" && queue[0]) {
      const call = queue[0];
      call.time = time * 1000 - Number(call.startedDateTime);
      call.timings ??= { wait: call.time };
      call.response.status = 200;
      call._eventSourceMessages?.push({ time, data });
      if (LAST_EVENT.test(frame.type ?? "")) queue.shift();
    }
  }
  return calls;
}

/** Whether a call over a socket has had its last event. */
export const isAnswered = (call: Entry): boolean =>
  LAST_EVENT.test((tryParse(call._eventSourceMessages?.at(-1)?.data ?? "") as Frame | undefined)?.type ?? "");

import { eventText } from "../capture/har/response.ts";
import { tryParse } from "../core/common/json/scan.ts";
import { getOrAdd } from "../core/common/lists.ts";
import { CallCopy, type CallHead, type Destination } from "./call.ts";
import { LAST_TYPE } from "./ending.ts";

const ENDS_CALL = new RegExp(`^(${LAST_TYPE}|error)$`);

interface Frame {
  type?: string;
  stream_id?: string;
}

/** Each `response.create` is a call. Within one stream, answers come in the order of their requests. */
export class SocketCalls {
  private readonly waiting = new Map<string | undefined, CallCopy[]>();

  constructor(
    private readonly head: CallHead,
    private readonly responseHeaders: string[],
    private readonly destination: Destination,
  ) {}

  sent(data: Buffer): undefined {
    // Realtime has a message of the same name, which holds no prompt.
    const frame = /\/responses($|\?)/.test(this.head.url) ? (tryParse(data.toString()) as Frame | null) : null;
    if (frame?.type !== "response.create") return;
    const copy = new CallCopy(this.head, this.destination);
    copy.request.add(data);
    getOrAdd(this.waiting, frame.stream_id, () => []).push(copy);
  }

  received(data: Buffer): Promise<void> | undefined {
    if (!this.waiting.size) return undefined;
    const text = data.toString();
    const frame = tryParse(text) as (Frame & { status?: number }) | null | undefined;
    const queue = this.waiting.get(frame?.stream_id) ?? [];
    const [copy] = queue;
    if (!copy) return undefined;
    const status = frame?.type === "error" && Number(frame.status) >= 400 ? Number(frame.status) : 200;
    if (!copy.isAnswered) copy.startResponse(status, this.responseHeaders, true);
    copy.addResponse(Buffer.from(eventText(undefined, text)));
    return ENDS_CALL.test(frame?.type ?? "") ? queue.shift()?.store() : undefined;
  }

  /** Keeps what there is of the calls that are still open. */
  end(): Promise<unknown> {
    return Promise.all([...this.waiting.values()].flat().map((copy) => copy.store()));
  }
}

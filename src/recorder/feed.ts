import { randomBytes, randomUUID, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { SESSION_FILE_HEADER } from "../capture/session/format.ts";
import { FEED_PATH } from "./address.ts";
import { refuse } from "./guard.ts";

/** The longest that the recorder's end waits for a reader that is behind. */
const PATIENCE_MS = 2000;

export const newToken = (): string => randomBytes(16).toString("hex");

/**
 * The session file's lines as server-sent events, for whoever holds the token. The header's event has the run's id.
 * `?run=ID&from=N` skips the first N calls, if that is still the run.
 */
export class Feed {
  readonly path: string;
  private readonly run = randomUUID();
  private readonly records: string[] = [];
  private readonly readers = new Map<ServerResponse, { next: number }>();
  private ended = false;

  constructor(token = newToken()) {
    this.path = FEED_PATH + token;
  }

  serve(request: IncomingMessage, response: ServerResponse): void {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://localhost");
    const from = Number(searchParams.get("from"));
    // Only an extension's origin gets this far. It may read a refusal too, so that it can explain it.
    if (request.headers.origin) response.setHeader("access-control-allow-origin", request.headers.origin);

    if (!this.opensWith(pathname)) refuse(response, 403, "This is not the address that this recorder printed.");
    else if (request.method !== "GET") refuse(response, 405, "The feed is read-only.");
    else if (!Number.isSafeInteger(from) || from < 0) refuse(response, 400, "from must be a count of records.");
    else {
      response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8", "cache-control": "no-store" });
      response.write(`id: ${this.run}\ndata: ${SESSION_FILE_HEADER}\n\n`);
      this.readers.set(response, { next: searchParams.get("run") === this.run ? from : 0 });
      response.on("drain", () => this.flush()).on("close", () => this.readers.delete(response));
      this.flush();
    }
  }

  publish(record: string): void {
    this.records.push(record);
    this.flush();
  }

  /** Tells the readers that nothing more will come, and resolves when they have all gone. */
  async end(): Promise<void> {
    this.ended = true;
    const gone = [...this.readers.keys()].map((response) => new Promise((resolve) => response.on("close", resolve)));
    this.flush();
    await Promise.race([Promise.all(gone), sleep(PATIENCE_MS, undefined, { ref: false })]);
  }

  private opensWith(path: string): boolean {
    const [given, wanted] = [Buffer.from(path), Buffer.from(this.path)];
    return given.length === wanted.length && timingSafeEqual(given, wanted);
  }

  private flush(): void {
    for (const [response, reader] of this.readers) {
      while (reader.next < this.records.length && !response.writableNeedDrain) {
        response.write(`data: ${this.records[reader.next++]}\n\n`);
      }
      if (this.ended && reader.next >= this.records.length) {
        response.end("event: end\ndata: end\n\n");
        this.readers.delete(response);
      }
    }
  }
}

import { EntryReader, mayBeCall } from "../../capture/entry.ts";
import { LogWriter } from "../../capture/log.ts";
import { credentialsOf } from "../../capture/secrets/headers.ts";
import { type PackedLine, startsAfresh } from "../../capture/session/format.ts";
import { getOrAdd } from "../../core/common/lists.ts";
import { fromUtf8 } from "../../core/common/text.ts";
import type { Call, CallHead } from "../call.ts";
import { headerList } from "../headers.ts";
import { entryOf } from "./entry.ts";
import { EventMasker } from "./event-masker.ts";
import { SessionFile } from "./file.ts";
import { Packer } from "./packer.ts";

/** Masks, packs and writes calls. Clients wait for this, so its thread does nothing else. */
export class Writer {
  private readonly reader = new EntryReader();
  private readonly masker = new EventMasker();
  private readonly log = new LogWriter();
  /** The responses that are still streaming, masked and packed so far. */
  private readonly streams = new Map<number, Packer>();
  private window: Uint8Array | undefined;
  private file: SessionFile | undefined;
  private count = 0;

  open(path: string): void {
    this.file = new SessionFile(path);
  }

  addPart(id: number, { url, requestHeaders }: CallHead, events: Uint8Array): void {
    const headers = Object.fromEntries(headerList(requestHeaders).map(({ name, value }) => [name, value]));
    const masked = this.masker.mask(
      fromUtf8(events),
      credentialsOf([...Object.entries(headers), ...new URL(url).searchParams]),
    );
    getOrAdd(this.streams, id, () => new Packer()).add(masked);
  }

  /** Gives the call's line, unless it was not inference; and what kept the line from the file, if anything. */
  async store(call: Call): Promise<{ line?: string; failure?: string }> {
    const stream = this.streams.get(call.id);
    this.streams.delete(call.id);
    const entry = await entryOf(call);
    const [exchange] = mayBeCall(entry) ? this.reader.read(entry, this.count, "server") : [];
    if (!exchange) return {};

    const packer = (call.response && stream) || new Packer(startsAfresh(this.count) ? undefined : this.window);
    const record = JSON.stringify(this.log.pack({ ...exchange, response: "" }));
    const packed: PackedLine = { call: this.count++, deflate: packer.end(`${exchange.response}\n${record}`) };
    this.window = packer.window;
    const line = JSON.stringify(packed);
    try {
      this.file?.append(line);
      return { line };
    } catch (error) {
      return { line, failure: (error as Error).message };
    }
  }

  /** Returns how many calls never reached the file. */
  close(): number {
    return this.file?.close() ?? 0;
  }
}

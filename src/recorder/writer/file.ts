import { closeSync, openSync, writeSync } from "node:fs";
import { SESSION_FILE_HEADER } from "../../capture/session/format.ts";

/** A new JSON Lines file that only its owner can read. Lines are with the system when `append` returns. */
export class SessionFile {
  private readonly descriptor: number;
  /** Later records lean on earlier ones, so what a full disk refuses waits here and goes first next time. */
  private readonly unwritten: Buffer[] = [];

  constructor(path: string) {
    this.descriptor = openSync(path, "wx", 0o600);
    this.append(SESSION_FILE_HEADER);
  }

  append(line: string): void {
    this.unwritten.push(Buffer.from(`${line}\n`));
    this.flush();
  }

  /** Returns how many lines never reached the file. */
  close(): number {
    try {
      this.flush();
    } catch {
      // The count says it.
    }
    closeSync(this.descriptor);
    return this.unwritten.length;
  }

  private flush(): void {
    for (let next = this.unwritten[0]; next; next = this.unwritten[0]) {
      const written = writeSync(this.descriptor, next);
      if (written < next.length) this.unwritten[0] = next.subarray(written);
      else this.unwritten.shift();
    }
  }
}

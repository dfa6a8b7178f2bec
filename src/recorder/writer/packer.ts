import { constants, deflateRawSync } from "node:zlib";
import { windowAfter } from "../../capture/session/format.ts";

/** Packs nearly as tightly as the default level, at two to three times the speed. */
const LEVEL = 3;

/** One deflate stream that is made in steps, with none of zlib's memory held between them. */
export class Packer {
  private readonly packed: Buffer[] = [];

  /** `window` is the text that came before, which later text may refer to. */
  constructor(public window: Uint8Array = new Uint8Array()) {}

  add(text: string, flush: number = constants.Z_SYNC_FLUSH): void {
    const bytes = Buffer.from(text);
    const dictionary = this.window.length ? this.window : undefined;
    // The copy lets go of zlib's much larger buffer.
    this.packed.push(Buffer.from(deflateRawSync(bytes, { level: LEVEL, dictionary, finishFlush: flush })));
    this.window = windowAfter(this.window, bytes);
  }

  /** The whole stream, in base64. */
  end(text: string): string {
    this.add(text, constants.Z_FINISH);
    return Buffer.concat(this.packed).toString("base64");
  }
}

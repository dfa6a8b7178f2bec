import { fromUtf8 } from "../../core/common/text.ts";
import { type Bytes, gather, viewOf } from "../bytes.ts";
import { InputError, LimitError } from "../input-error.ts";
import { MAX_ARCHIVE } from "../limits.ts";
import type { CaptureFile } from "../reading.ts";
import type { UnpackBudget } from "./budget.ts";
import { inflate } from "./inflate.ts";

// Signatures and offsets are those of PKWARE's APPNOTE, section 4.3.
const DIRECTORY_END = 0x06054b50;
const DIRECTORY_ENTRY = 0x02014b50;
const [STORED, DEFLATED] = [0, 8];
const ENCRYPTED = 1;
/** Stands for a figure that is in the member's ZIP64 field. */
const WIDE = 0xffffffff;

/**
 * The members of an archive, each unpacked only when it is read. A HAR needs them in its own order,
 * which fflate's readers cannot give without unpacking them all.
 */
export async function filesInZip(bytes: Bytes, budget: UnpackBudget): Promise<CaptureFile[]> {
  const archive = await gather(bytes, MAX_ARCHIVE);
  if (!archive) throw new LimitError("The archive is over the limit of 1 GB. Unpack it, and give the folder.");
  try {
    return [...directoryOf(archive)].map(({ path, method, flags, packed }) => ({
      path,
      inFolder: true,
      async *stream() {
        if (flags & ENCRYPTED || (method !== STORED && method !== DEFLATED))
          throw new InputError("It is encrypted, or packed by a method other than deflate. Unpack the archive first.");
        if (method === DEFLATED) return yield* inflate(packed, budget);
        budget.spend(packed.length);
        yield packed;
      },
    }));
  } catch (error) {
    if (error instanceof RangeError) throw new InputError("This zip archive is damaged or cut off.");
    throw error;
  }
}

/** Any offset that leads outside the archive throws a RangeError. */
function* directoryOf(archive: Uint8Array) {
  const view = viewOf(archive);
  const [u16, u32] = [(at: number) => view.getUint16(at, true), (at: number) => view.getUint32(at, true)];
  const u64 = (at: number) => Number(view.getBigUint64(at, true));
  let end = archive.length - 22;
  while (u32(end) !== DIRECTORY_END) end--;

  let at = u32(end + 16) === WIDE ? u64(u64(end - 12) + 48) : u32(end + 16);
  for (; u32(at) === DIRECTORY_ENTRY; at += 46 + u16(at + 28) + u16(at + 30) + u16(at + 32)) {
    const extra = at + 46 + u16(at + 28);
    const figures = [u32(at + 24), u32(at + 20), u32(at + 42)];
    let field = extra;
    while (figures.includes(WIDE) && u16(field) !== 1) field += 4 + u16(field + 2);
    let wide = 0;
    const [, size = 0, header = 0] = figures.map((figure) => (figure === WIDE ? u64(field + 4 + 8 * wide++) : figure));
    const start = header + 30 + u16(header + 26) + u16(header + 28);
    yield {
      path: fromUtf8(archive.subarray(at + 46, extra)).replaceAll("\\", "/"),
      flags: u16(at + 8),
      method: u16(at + 10),
      packed: archive.subarray(start, start + size),
    };
  }
  // The directory is followed by its end record, or by the ZIP64 form of that.
  if (at !== end && u32(at) !== 0x06064b50) throw new RangeError("The directory breaks off.");
}

import type { Usage } from "../../contract/report.ts";

export interface Counts extends Usage {
  /** The part of `write` that has the longer lifetime; null where the response does not split it. */
  longWrite: number | null;
  /** False when the response gave no cache count, which differs from a count of zero. */
  cacheReported: boolean;
  inconsistent: boolean;
}

/** A count as a provider sends it, which may be anything. */
export type Sent = number | null | undefined;

interface Reported {
  input: Sent;
  output: Sent;
  read: Sent;
  write?: Sent;
  longWrite?: Sent;
}

const isCount = (value: Sent): value is number => Number.isSafeInteger(value) && (value as number) >= 0;
export const orZero = (value: Sent): number => (isCount(value) ? value : 0);

/** For formats whose input count leaves out what was read and written. */
export function exclusiveCounts({ input, output, read, write, longWrite }: Reported): Counts | null {
  if (typeof input !== "number") return null;
  return {
    uncached: orZero(input),
    write: orZero(write),
    read: orZero(read),
    output: orZero(output),
    longWrite: isCount(longWrite) ? Math.min(longWrite, orZero(write)) : null,
    cacheReported: isCount(read) || isCount(write),
    inconsistent: [input, output, read, write].some((value) => value != null && !isCount(value)),
  };
}

/** For formats whose input count includes what was read and written. */
export const inclusiveCounts = (reported: Reported): Counts | null =>
  typeof reported.input === "number"
    ? exclusiveCounts({ ...reported, input: reported.input - orZero(reported.read) - orZero(reported.write) })
    : null;

export const inputOf = ({ uncached, write, read }: Usage): number => uncached + write + read;

import { LimitError } from "../input-error.ts";
import { MAX_RATIO, UNPACKED_ALLOWANCE } from "../limits.ts";

/** How much may still be unpacked. Only bytes from outside earn more, so packing in layers gains nothing. */
export class UnpackBudget {
  private left = UNPACKED_ALLOWANCE;

  earn(packedBytes: number): void {
    this.left += packedBytes * MAX_RATIO;
  }

  spend(unpackedBytes: number): void {
    this.left -= unpackedBytes;
    if (this.left < 0) {
      throw new LimitError(
        `It unpacks to more than the limit: ${UNPACKED_ALLOWANCE / 2 ** 20} MB plus ${MAX_RATIO} times its size.`,
      );
    }
  }
}

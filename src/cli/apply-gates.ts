import type { Report } from "../core/contract/report.ts";
import type { Gate } from "./gates.ts";
import { oneLine } from "./terminal.ts";

/** Says why each gate fails, and gives the exit status. */
export function applyGates(gates: Gate[], results: { file?: string; result: Report }[]): number {
  const failures = results.flatMap(({ file, result }) =>
    gates.flatMap((gate) => gate(result) ?? []).map((why) => (file ? `${file}: ${why}` : why)),
  );
  for (const failure of failures) console.error(`coldbyte: gate failed: ${oneLine(failure)}`);
  return failures.length ? 1 : 0;
}

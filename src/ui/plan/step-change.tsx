import { useMemo } from "preact/hooks";
import type { Plan } from "../../core/contract/report.ts";
import type { PlanName } from "../../core/contract/views.ts";
import { Problem } from "../controls/dialog.tsx";
import { useLoad } from "../controls/load.ts";
import { PieceList } from "../details/diff/piece-list.tsx";
import { usePanel } from "../state/panel.ts";
import { jsonPieces } from "./json-pieces.ts";

/** One request's JSON before and after a step. */
export function StepChange({ plan, name, step }: { plan: Plan; name: PlanName; step: number }) {
  const { service } = usePanel().host;
  // A new call would otherwise replace the request that is being read.
  const { value: diff, error } = useLoad(() => service.stepDiff(name, step), [name, step, plan[name][step]?.fix]);
  const pieces = useMemo(() => diff && jsonPieces(diff.parts), [diff]);
  if (error) return <Problem>{error}</Problem>;
  if (diff === null) return <p class="faint">This step changes no request that the steps before it have not.</p>;
  if (!diff || !pieces) return <progress aria-label="Writing the request" />;
  return (
    <PieceList pieces={pieces} still>
      <p>
        <b>Request {diff.number}</b>, {step ? "with the earlier steps taken," : "as sent"} and with this step
      </p>
    </PieceList>
  );
}

import { parseJson, spell } from "../common/json/editable.ts";
import { nth, range } from "../common/lists.ts";
import type { Forecast } from "../contract/report.ts";
import type { FixedRequest, PlanName, StepPreview } from "../contract/views.ts";
import type { Patch } from "./patch.ts";
import type { Planned } from "./plan.ts";
import { forecastOf } from "./what-if.ts";
import { writeRequest } from "./write/request.ts";

/** The requests as a plan would have them, and what any of its steps would cost. */
export class Fixes {
  constructor(private readonly planned: Planned) {}

  /** Every request of the session, in order, after all steps. */
  *requests(name: PlanName): Iterable<FixedRequest> {
    const write = this.writerFor(this.patchesOf(name));
    for (const i of this.planned.whatIf.session.keys()) yield write(i);
  }

  /** The session with only these steps taken. */
  forecast(name: PlanName, taken: number[]): Forecast {
    return forecastOf(this.planned.resultOf(this.patchesOf(name).filter((_, i) => taken.includes(i))));
  }

  /** One request before and after a step: the one with this id, or else the one that gains most. Null if the step leaves it as it is. */
  preview(name: PlanName, step: number, id?: string): StepPreview | null {
    const { whatIf, resultOf } = this.planned;
    const sides = [step, step + 1].map((end) => this.patchesOf(name).slice(0, end));
    const [was = [], is = []] = sides.map((patches) => resultOf(patches).costs);
    const writers = sides.map((patches) => this.writerFor(patches));
    const candidates = range(0, was.length)
      .filter((i) => id === undefined || nth(whatIf.session, i).turn.call.id === id)
      .sort((a, b) => nth(was, b) - nth(is, b) - (nth(was, a) - nth(is, a)));
    for (const i of candidates) {
      const [before, after] = writers.map((write) => write(i)) as [FixedRequest, FixedRequest];
      if (JSON.stringify(before) !== JSON.stringify(after))
        return { number: i + 1, before: indented(before), after: indented(after) };
    }
    return null;
  }

  private patchesOf(name: PlanName): Patch[] {
    return this.planned[name].map(({ patch }) => patch);
  }

  private writerFor(patches: Patch[]): (index: number) => FixedRequest {
    const requests = this.planned.whatIf.requestsWith(patches);
    const byTurn = new Map(requests.map((request) => [request.draft.turn, request]));
    return (index) => writeRequest(nth(requests, index), byTurn);
  }
}

const indented = (request: FixedRequest): FixedRequest => ({ ...request, body: spell(parseJson(request.body), "") });

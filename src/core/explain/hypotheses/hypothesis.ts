import type { Rules } from "../../providers/rules.ts";
import type { Turn } from "../../relate/turn.ts";
import type { Draft } from "../../simulate/draft.ts";
import { draftOf, RequestMaker } from "../../simulate/draft.ts";
import { simulate } from "../../simulate/simulate.ts";
import type { Cause, Found, Wording } from "../cause.ts";
import type { Explained } from "../explain.ts";

/** An agent's requests to one host and model that report their usage, and those whose miss no cause explains. */
export interface Trial {
  members: Explained[];
  open: Explained[];
  rules: Rules;
}

/** Says that the provider saw something other than what was sent. */
export interface Hypothesis extends Pick<Cause, "id" | "remedies"> {
  /** For each way in which it could be so, the reads that would follow. None where it cannot be so. */
  predict(trial: Trial): number[][];
  details?(trial: Trial): Partial<Found>;
  describe(turn: Turn, trial: Trial): Wording;
}

/** The reads if the provider saw each request this way. */
export const readsIf = ({ members }: Trial, seen: (draft: Draft) => Draft): number[] =>
  Array.from(
    simulate(new RequestMaker().requestsOf(members.map(({ turn }) => seen(draftOf(turn))))),
    ({ read }) => read,
  );

export const cachesNothing = ({ members }: Trial): boolean =>
  members.every(({ turn: { usage } }) => !usage?.read && !usage?.write);

/** A trace or a cut body may leave out markers that were sent, and counts that were reported. */
export const mayHideMarkers = ({ turn: { call } }: Explained): boolean =>
  call.partial && !call.caveats.includes("partial");

export const statesMarkers = ({ turn: { prompt } }: Explained): boolean =>
  prompt.markers.length > 0 || prompt.body.has("cache_control");

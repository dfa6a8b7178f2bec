import { getOrAdd, groupBy, nth } from "../common/lists.ts";
import type { Steps } from "../common/steps.ts";
import { listed } from "../common/words.ts";
import { MOST_WRITES } from "../providers/rules.ts";
import { MAIN_AGENT, MOST_AGENTS_APART } from "../relate/agents.ts";
import type { Turn } from "../relate/turn.ts";
import type { DraftRequest } from "../simulate/draft.ts";
import type { Billed } from "./bill.ts";
import type { BreakpointPlace } from "./breakpoint-places.ts";
import { markersAt, placesFor } from "./breakpoint-places.ts";
import type { Patch } from "./patch.ts";
import { WhatIf } from "./what-if.ts";

/** A search looks at this many requests of an agent, which show its habits as well as all of them would. */
const MOST_SEARCHED = 300;
/** Each further breakpoint must save this share of the cost to be worth the code. */
const WORTH_A_BREAKPOINT = 0.005;

/** For each agent, the cheapest places for its breakpoints once the other patches are applied. */
export function* searchBreakpoints(agents: WhatIf[], others: Patch[]): Steps<Patch | undefined> {
  const found = new Map<number, BreakpointPlace[]>();
  const sentences: string[] = [];
  for (const whatIf of agents) {
    const { turn, agent } = nth(whatIf.session, 0);
    const places = yield* searchPlaces(whatIf, others);
    if (!places) continue;
    for (const member of whatIf.session) found.set(member.turn.agent, places);
    sentences.push(
      sentenceFor(
        places,
        turn,
        agent === MAIN_AGENT && agents.length === 1 ? "each request" : `each request of “${agent}”`,
      ),
    );
  }
  if (!found.size) return undefined;
  const breakpoints = (request: DraftRequest) => {
    const { turn } = request.draft;
    const places = takesBreakpoints(turn) && found.get(turn.agent);
    return places ? markersAt(places, request) : request.markers;
  };
  return { safe: true, sentence: sentences.join(" "), breakpoints };
}

export const takesBreakpoints = ({ call }: Turn): boolean =>
  call.rules.entries === "breakpoints" && call.rules.breakpoints !== undefined && !call.partial;

/** The part of each agent's requests that a search looks at: those up to, or from, its first fault. */
export function samplesOf(whole: WhatIf, atFault: Billed[]): WhatIf[] {
  const { session, inDollars } = whole;
  const agents = groupBy(
    session.filter(({ turn }) => takesBreakpoints(turn)),
    ({ agent }) => agent,
  );
  const firstFaults = groupBy(
    atFault.filter(({ turn }) => takesBreakpoints(turn)),
    ({ agent }) => agent,
  );
  return [...firstFaults]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_AGENTS_APART)
    .map(([agent, [first]]) => {
      const members: Billed[] = agents.get(agent) ?? [];
      const from = Math.max(0, Math.min(members.indexOf(first) - 1, members.length - MOST_SEARCHED));
      const sample = members.slice(from, from + MOST_SEARCHED);
      return sample.length === session.length ? whole : new WhatIf(sample, inDollars);
    });
}

/** Adds, drops or swaps one place at a time, for as long as that lowers the cost. */
function* searchPlaces(whatIf: WhatIf, others: Patch[]): Steps<BreakpointPlace[] | undefined> {
  const requests = whatIf.requestsWith(others);
  const rule = nth(requests, 0).rules.breakpoints;
  const most = Math.min(rule?.most ?? 0, MOST_WRITES) - (rule?.implicit ? 1 : 0);
  const ends = (place: BreakpointPlace) =>
    requests.map((request) => markersAt([place], request).map(({ end }) => end)).join(" ");
  const places = [...groupBy(placesFor(requests), ends).values()].map(([place]) => place);
  const { cost: asSent, readTokens: readAsSent } = whatIf.with(others);
  const costs = new Map<string, number>();
  const costOf = (chosen: BreakpointPlace[]) =>
    getOrAdd(
      costs,
      chosen
        .map((place) => places.indexOf(place))
        .sort()
        .join(),
      () => {
        const { cost, readTokens } = whatIf.with([
          ...others,
          { safe: true, breakpoints: (request) => markersAt(chosen, request) },
        ]);
        // Giving up reads pays only because a capture ends before its last writes are read.
        const penalty = readTokens < readAsSent ? asSent * (2 - readTokens / readAsSent) : 0;
        return cost + penalty + chosen.length * WORTH_A_BREAKPOINT * asSent;
      },
    );

  let best = places.slice(0, 1);
  for (let last: BreakpointPlace[] | undefined; last !== best; ) {
    const from: BreakpointPlace[] = best;
    last = from;
    const unused = places.filter((place) => !from.includes(place));
    const fewer = from.map((place) => from.filter((other) => other !== place));
    for (const next of [...fewer, ...[from, ...fewer].flatMap((kept) => unused.map((place) => [...kept, place]))]) {
      if (next.length <= most && costOf(next) < costOf(best)) best = next;
      yield;
    }
  }
  const first = nth(requests, requests.length - 1);
  return costOf(best) - (best.length - 1) * WORTH_A_BREAKPOINT * asSent < asSent
    ? best.sort((a, b) => a.endIn(first) - b.endIn(first))
    : undefined;
}

function sentenceFor(places: BreakpointPlace[], { call: { rules }, prompt }: Turn, where: string): string {
  const name = rules.breakpoints?.name;
  if (!places.length) return `Leave ${name} out of ${where}: what it writes is not read.`;
  const only = prompt.markers.length || prompt.body.has("cache_control") ? ", and nowhere else" : "";
  return `In ${where}, put ${name} ${listed(places.map(({ words }) => `on ${words}`))}${only}.`;
}

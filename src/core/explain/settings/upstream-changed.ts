import type { Turn } from "../../relate/turn.ts";
import { defineCause } from "../cause.ts";
import { modelChanged } from "./model-changed.ts";
import { stillMatters } from "./setting.ts";

function hosts({ call: a }: Turn, { call: b }: Turn): [string, string] | null {
  if (a.host !== b.host) return [a.host, b.host];
  return a.reply.upstream && b.reply.upstream && a.reply.upstream !== b.reply.upstream
    ? [a.reply.upstream, b.reply.upstream]
    : null;
}

export const upstreamChanged = defineCause({
  id: "upstream-changed",
  family: "setting",
  needs: "parent",
  // Another model on another host is one decision.
  givesWayTo: [modelChanged],
  remedies: ["keep-setting"],
  find(evidence) {
    const { turn, parent } = evidence;
    const changed = hosts(parent, turn);
    if (!changed || !stillMatters(evidence, (other) => hosts(other, turn) !== null)) return undefined;
    const path = parent.call.host === turn.call.host && turn.call.rules.upstreamField;
    return { position: 0, changed, setting: path ? { path, value: [changed[0]], safe: true } : undefined };
  },
  describe: ({ changed: [from, to] }, { turn }) => ({
    title: "Upstream changed",
    what: `The request went to ${to}, and the cache is at ${from}.`,
    fix: turn.call.rules.upstreamField
      ? `Pin each conversation to its first host, with ${turn.call.rules.upstreamField}.`
      : "Pin each conversation to one upstream, with the gateway's session affinity or provider setting.",
  }),
});

import type { Step } from "../../step.ts";
import type { Cause } from "../cause.ts";
import { stillMatters } from "./setting.ts";

function hosts({ call: a }: Step, { call: b }: Step): [string, string] | null {
  if (a.host !== b.host) return [a.host, b.host];
  return a.reply.upstream && b.reply.upstream && a.reply.upstream !== b.reply.upstream
    ? [a.reply.upstream, b.reply.upstream]
    : null;
}

export const upstreamChanged: Cause = {
  id: "upstream-changed",
  remedy: "keep-prefix",
  find(scene) {
    const { step, parent, found } = scene;
    const changed = hosts(parent, step);
    // Another model on another host is one decision.
    if (!changed || found.some(({ id }) => id === "model-changed")) return undefined;
    if (!stillMatters(scene, (other) => hosts(other, step) !== null)) return undefined;
    return {
      position: 0,
      title: "Upstream changed",
      what: `The request went to ${changed[1]}, and the cache is at ${changed[0]}.`,
      fix: step.call.host.endsWith("openrouter.ai")
        ? "Send one session_id for each conversation, or pin the host with provider.only."
        : "Pin each conversation to one upstream, with the gateway's session affinity or provider setting.",
    };
  },
};

import { changedSettings } from "../../read/settings.ts";
import type { Turn } from "../../relate/turn.ts";
import { defineCause } from "../cause.ts";
import { stillMatters } from "./setting.ts";

const changedKey = (a: Turn, b: Turn) =>
  changedSettings(a.call.settings, b.call.settings)
    .filter(({ kind }) => kind === "routing")
    .sort((a, b) => Number(a.doubtful) - Number(b.doubtful))[0];

export const routingKeyChanged = defineCause({
  id: "routing-key-changed",
  family: "setting",
  needs: "parent",
  remedies: ["keep-setting"],
  find(evidence) {
    const { turn, parent, read } = evidence;
    const changed = changedKey(parent, turn);
    if (!changed || !stillMatters(evidence, (other) => changedKey(other, turn) !== undefined)) return undefined;
    // A read under a key that has never been used shows that the key did not keep the caches apart.
    return {
      position: 0,
      doubtful: changed.doubtful || (read > 0 && !turn.sent),
      subject: changed.name,
      setting: { path: changed.path, safe: true },
      changed,
    };
  },
  describe: ({ changed: { name, from, to, doubtful } }, { turn }) => ({
    title: "Routing key changed",
    what: `${name} ${from && to ? "changed" : to ? "was added" : "was left out"}, which ${doubtful ? "may send" : "sends"} the request to another cache.`,
    fix: turn.continues
      ? `Send the same ${name} for a whole conversation.`
      : `Send one ${name} for all requests that share this prefix, unless their caches must be kept apart.`,
  }),
});

import { changedSettings } from "../../read/settings.ts";
import type { Step } from "../../step.ts";
import type { Cause } from "../cause.ts";
import { stillMatters } from "./setting.ts";

const changedKey = (a: Step, b: Step) =>
  changedSettings(a.call.settings, b.call.settings).find(({ kind }) => kind === "routing");

export const routingKeyChanged: Cause = {
  id: "routing-key-changed",
  remedy: "keep-prefix",
  find(scene) {
    const { step, parent, read, lookup } = scene;
    const changed = changedKey(parent, step);
    if (!changed || !stillMatters(scene, (other) => changedKey(other, step) !== undefined)) return undefined;
    return {
      position: 0,
      // A read under a key that has never been used shows that the key did not keep the caches apart.
      doubtful: read > 0 && !lookup.sent,
      subject: changed.name,
      title: "Routing key changed",
      what: `${changed.name} ${changed.from && changed.to ? "changed" : changed.to ? "was added" : "was left out"}, which sends the request to another cache.`,
      fix: `Send one ${changed.name} for all requests that share a prefix, such as one for each conversation.`,
    };
  },
};

import { nth } from "../../common/lists.ts";
import { rangeOf, SECTIONS } from "../../read/prompt/prompt.ts";
import { changedSettings, type SettingChange } from "../../read/settings.ts";
import type { Step } from "../../step.ts";
import type { Cause, Sighting } from "../cause.ts";
import { stillMatters } from "./setting.ts";

const LOST = { tools: "the whole prompt", system: "the system prompt and the messages", messages: "the messages" };

function changedParameter(before: Step, after: Step): SettingChange | undefined {
  const rank = ({ doubtful, level }: SettingChange) => (doubtful ? SECTIONS.length : 0) + SECTIONS.indexOf(level);
  const stated = changedSettings(before.call.settings, after.call.settings).filter(({ kind }) => kind === "parameter");
  return stated.sort((a, b) => rank(a) - rank(b))[0] ?? changedImages(before, after);
}

/** Anthropic renders the messages differently once any image is present. */
function changedImages(before: Step, after: Step): SettingChange | undefined {
  const [from, to] = [before, after].map(({ prompt }) =>
    prompt.blocks.some((block) => block.hasMedia) ? "present" : "none",
  );
  if (after.call.rules.provider !== "Anthropic" || from === to) return undefined;
  return { kind: "parameter", name: "images", level: "messages", doubtful: true, from, to };
}

const turnedOff = (name: string): Sighting => ({
  position: 0,
  subject: name,
  title: "Caching turned off",
  what: `The request sets ${name} to false, so the server reads nothing from its cache.`,
  fix: `Leave ${name} out.`,
});

export const parameterChanged: Cause = {
  id: "parameter-changed",
  remedy: "keep-prefix",
  find(scene) {
    const { step, parent, read, shortfall, lookup, found } = scene;
    const { offSwitch } = step.call.rules;
    if (offSwitch && step.prompt.body.value(offSwitch) === false) return turnedOff(offSwitch);
    const changed = changedParameter(parent, step);
    if (!changed || found.some(({ id }) => id === "model-changed")) return undefined;
    if (!stillMatters(scene, (other) => changedParameter(other, step) !== undefined)) return undefined;
    const { name, level, from = "default", to = "default" } = changed;
    const [start] = rangeOf(step.prompt, level);
    const position = nth(step.tokens.at, start);
    const explained = Math.max(position, nth(step.tokens.at, lookup.sent?.end ?? 0));
    return {
      position,
      doubtful: changed.doubtful || read > explained + shortfall,
      subject: name,
      title: `${name} changed`,
      what: changed.doubtful
        ? `The setting ${name} changed, and nothing else did.`
        : `The setting ${name} changed, which on ${step.call.rules.provider} loses ${LOST[level]}.`,
      quote: [{ text: from, is: "setting" }, " → ", { text: to, is: "setting" }],
      fix:
        name === "images"
          ? "Expect one miss when the first image arrives, and keep images in the history after that."
          : `Keep ${name} the same for a whole conversation.`,
    };
  },
};

import { nth } from "../../common/lists.ts";
import { rangeOf, SECTIONS } from "../../read/prompt/prompt.ts";
import { changedSettings, type SettingChange } from "../../read/settings.ts";
import type { Turn } from "../../relate/turn.ts";
import { defineCause } from "../cause.ts";
import { cachingOff } from "./caching-off.ts";
import { modelChanged } from "./model-changed.ts";
import { stillMatters } from "./setting.ts";

const LOST = { tools: "the whole prompt", system: "the system prompt and the messages", messages: "the messages" };

function changedParameter(before: Turn, after: Turn): SettingChange | undefined {
  const rank = ({ doubtful, level }: SettingChange) => (doubtful ? SECTIONS.length : 0) + SECTIONS.indexOf(level);
  const stated = changedSettings(before.call.settings, after.call.settings).filter(({ kind }) => kind === "parameter");
  return stated.sort((a, b) => rank(a) - rank(b))[0] ?? changedImages(before, after);
}

/** Anthropic renders the messages differently once any image is present. */
function changedImages(before: Turn, after: Turn): SettingChange | undefined {
  const [from, to] = [before, after].map(({ prompt }) =>
    prompt.blocks.some((block) => block.hasMedia) ? "present" : "none",
  );
  if (after.call.rules.provider !== "Anthropic" || from === to) return undefined;
  return { kind: "parameter", name: "images", path: "", level: "messages", doubtful: true, from, to };
}

export const parameterChanged = defineCause({
  id: "parameter-changed",
  family: "setting",
  needs: "parent",
  givesWayTo: [modelChanged, cachingOff],
  remedies: ["keep-setting"],
  find(evidence) {
    const { turn, parent, read, shortfall } = evidence;
    const changed = changedParameter(parent, turn);
    if (!changed || !stillMatters(evidence, (other) => changedParameter(other, turn) !== undefined)) return undefined;
    const position = nth(turn.tokens.at, rangeOf(turn.prompt, changed.level)[0]);
    const explained = Math.max(position, nth(turn.tokens.at, turn.sent?.end ?? 0));
    return {
      position,
      doubtful: changed.doubtful || read > explained + shortfall,
      subject: changed.name,
      ...(changed.path ? { setting: { path: changed.path, safe: false } } : { remedies: [] }),
      changed,
    };
  },
  describe: ({ changed: { name, level, doubtful, from = "default", to = "default" } }, { turn }) => ({
    title: `${name} changed`,
    what: doubtful
      ? `The setting ${name} changed, and nothing else did.`
      : `The setting ${name} changed, which on ${turn.call.rules.provider} loses ${LOST[level]}.`,
    quote: [{ text: from, is: "setting" }, " → ", { text: to, is: "setting" }],
    fix:
      name === "images"
        ? "Expect one miss when the first image arrives, and keep images in the history after that."
        : `Keep ${name} the same for a whole conversation.`,
  }),
});

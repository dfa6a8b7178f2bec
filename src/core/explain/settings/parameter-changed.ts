import { nth } from "../../common/lists.ts";
import { listed } from "../../common/words.ts";
import type { Block } from "../../read/prompt/block.ts";
import type { Section } from "../../read/prompt/prompt.ts";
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
  return stated.sort((a, b) => rank(a) - rank(b))[0] ?? changedFeature(before, after);
}

/** Claude renders the prompt differently once any block has one of these. */
const FEATURES: [name: string, level: Section, has: (block: Block) => boolean][] = [
  ["citations", "system", ({ effect }) => effect === "cited"],
  ["images", "messages", ({ hasMedia }) => hasMedia],
];

function changedFeature(before: Turn, after: Turn): SettingChange | undefined {
  if (!after.call.rules.rendersFeatures) return undefined;
  const changes = FEATURES.map(([name, level, has]): SettingChange => {
    const [from, to] = [before, after].map(({ prompt }) => (prompt.blocks.some(has) ? "present" : "none"));
    return { kind: "parameter", name, path: "", level, doubtful: true, from, to };
  });
  return changes.find(({ from, to }) => from !== to);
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
    if (
      !changed ||
      !(changed.flushes || stillMatters(evidence, (other) => changedParameter(other, turn) !== undefined))
    )
      return undefined;
    const position = nth(turn.tokens.at, rangeOf(turn.prompt, changed.level)[0]);
    const explained = Math.max(position, nth(turn.tokens.at, turn.sent?.end ?? 0));
    return {
      position,
      doubtful: changed.doubtful || read > explained + shortfall,
      subject: changed.name,
      ...(changed.path ? { setting: { path: changed.path, safe: false, largest: changed.flushes } } : { remedies: [] }),
      changed,
      others: changedSettings(parent.call.settings, turn.call.settings).filter(
        ({ kind, name, doubtful }) => kind === "parameter" && name !== changed.name && !doubtful,
      ),
    };
  },
  describe: (
    { changed: { name, path, level, doubtful, flushes, from = "default", to = "default" }, others },
    { turn },
  ) => ({
    title: `${name} changed`,
    what: doubtful
      ? `The setting ${name} changed, and nothing else did.`
      : flushes
        ? `The setting ${name} changed, which makes the server load the model again with an empty cache.`
        : `The setting ${name} changed, which on ${turn.call.rules.provider} loses ${LOST[level]}.`,
    quote: [{ text: from, is: "setting" }, " → ", { text: to, is: "setting" }],
    fix: !path
      ? `Expect one miss when ${name} first come or go, and do not switch back and forth.`
      : flushes
        ? `Send one ${name} in every request, large enough for the longest.`
        : `Keep ${listed([name, ...others.map((other) => other.name)])} the same for a whole conversation${/effort/.test(name) && turn.call.rules.effortAdvice ? `; to change it, ${turn.call.rules.effortAdvice}` : ""}.`,
  }),
});

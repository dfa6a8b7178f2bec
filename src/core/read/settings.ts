import { sortedJson } from "../common/json/sorted.ts";
import { getOrAdd } from "../common/lists.ts";
import type { Rules, SettingRule } from "../providers/rules.ts";
import type { Request } from "./formats/format.ts";
import type { Section } from "./prompt/prompt.ts";

/** Something besides the prompt that decides which cache a request meets. */
export interface Setting {
  kind: "parameter" | "routing";
  name: string;
  /** A dotted path in the body, or `header:` and a name. */
  path: string;
  value: string;
  level: Section;
  doubtful: boolean;
  flushes?: boolean;
}

type Possible = Omit<Setting, "value"> & { usual?: string };

const possible = new WeakMap<Rules, Possible[]>();

function possibleSettings(rules: Rules): Possible[] {
  const one = (
    kind: Setting["kind"],
    path: string,
    { level, doubtful = false, usual, flushes }: Omit<SettingRule, "paths">,
  ): Possible => ({
    kind,
    name: path.replace(HEADER, ""),
    path,
    level,
    doubtful,
    flushes,
    usual: rules.usual[path] ?? usual,
  });
  return [
    ...rules.routingKeys.map((path) => one("routing", path, { level: "tools" })),
    ...rules.possibleRoutingKeys.map((path) => one("routing", path, { level: "tools", doubtful: true })),
    ...rules.settings.flatMap((rule) => rule.paths.map((path) => one("parameter", path, rule))),
  ];
}

const HEADER = "header:";

/** The settings that the request states, less those that it states at their usual value. */
export function settingsOf({ headers, body }: Request, rules: Rules): Setting[] {
  const settings: Setting[] = [];
  for (const setting of getOrAdd(possible, rules, () => possibleSettings(rules))) {
    const { name, path, usual } = setting;
    const stated =
      name === path
        ? body.value(path)
        : headers[name]
            ?.split(/\s*,\s*/)
            .sort()
            .join(",");
    const value = stated === undefined || typeof stated === "string" ? stated : sortedJson(stated);
    if (value !== undefined && value !== usual && value !== "auto") settings.push({ ...setting, value });
  }
  return settings;
}

export interface SettingChange extends Omit<Setting, "value"> {
  from: string | undefined;
  to: string | undefined;
}

export function changedSettings(before: Setting[], after: Setting[]): SettingChange[] {
  const valueIn = (settings: Setting[], name: string) => settings.find((setting) => setting.name === name)?.value;
  return [...new Map([...before, ...after].map((setting) => [setting.name, setting])).values()]
    .map((setting) => ({ ...setting, from: valueIn(before, setting.name), to: valueIn(after, setting.name) }))
    .filter(({ from, to }) => from !== to);
}

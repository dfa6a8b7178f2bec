import { sortedJson } from "../common/json/sorted.ts";
import type { Rules } from "../providers/rules.ts";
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

/** The settings that the request states, less those that it states at their usual value. */
export function settingsOf({ headers, body }: Request, rules: Rules): Setting[] {
  const read = (path: string): string | undefined => {
    if (path.startsWith("header:"))
      return headers[path.slice(7)]
        ?.split(/\s*,\s*/)
        .sort()
        .join(",");
    const value = body.value(path);
    return value === undefined || typeof value === "string" ? value : sortedJson(value);
  };
  const stated = (kind: Setting["kind"], path: string, level: Section, doubtful = false, usual?: string): Setting[] => {
    const value = read(path);
    return value === undefined || value === (rules.usual[path] ?? usual) || value === "auto"
      ? []
      : [{ kind, name: path.replace("header:", ""), path, value, level, doubtful }];
  };
  return [
    ...rules.routingKeys.flatMap((path) => stated("routing", path, "tools")),
    ...rules.possibleRoutingKeys.flatMap((path) => stated("routing", path, "tools", true)),
    ...rules.settings.flatMap(({ paths, level, doubtful, usual, flushes }) =>
      paths
        .flatMap((path) => stated("parameter", path, level, doubtful, usual))
        .map((setting) => ({ ...setting, flushes })),
    ),
  ];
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

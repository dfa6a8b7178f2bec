import type { Excerpt } from "../core/contract/report.ts";
import type { Column } from "../core/present/columns.ts";
import { inert } from "../core/present/inert.ts";
import { reveal } from "../core/present/invisible.ts";

/** Inline markup, and what would start a link, a mention or a formula. An underscore inside a word is none. */
const MARKUP = /[\\`*[\]<>|~&#@]|\$(?!\d)|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi;

const oneLine = (text: string) => inert(text).replaceAll("\n", "↵");

/** Any text as literal Markdown. It must not start a line. */
export const literal = (text: string): string => oneLine(text).replace(MARKUP, "\\$&");

/** More backticks than any run in the text. */
const fenceFor = (text: string, least: number) =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));

export function code(text: string): string {
  const fence = fenceFor(text, 1);
  const pad = /^$|^[` ]|[` ]$/.test(text) ? " " : "";
  return fence + pad + oneLine(text) + pad + fence;
}

export function diffBlock({ lead, removed, added, trail }: Excerpt): string {
  const show = (text: string, changed = false) => reveal(text, changed).join("");
  const side = (sign: string, middle: string) =>
    inert(show(lead) + show(middle, true) + show(trail))
      .split("\n")
      .map((line) => `${sign} ${line}`);
  const body = [...side("-", removed), ...side("+", added)].join("\n");
  const fence = fenceFor(body, 3);
  return `${fence}diff\n${body}\n${fence}`;
}

export const table = <T>(columns: Column<T>[], items: T[]): string =>
  [
    columns.map((column) => literal(column.label)),
    columns.map((column) => (column.numeric ? "--:" : "---")),
    ...items.map((item) => columns.map((column) => literal(column.text(item)))),
  ]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");

/** Joins the blocks that are present. */
export const blocks = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join("\n\n");

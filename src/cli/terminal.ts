import { styleText } from "node:util";
import { inert } from "../core/present/inert.ts";

type Style = "bold" | "dim" | "red" | "green" | "yellow" | "inverse";

export const hasColour = (): boolean => process.stdout.isTTY === true && process.stdout.hasColors();

export const styled = (style: Style | Style[], text: string): string =>
  hasColour() ? styleText(style, text, { validateStream: false }) : text;

/** Captured text, made unable to move the cursor or to start a line of its own. */
export const oneLine = (text: string): string => inert(text).replaceAll("\n", "↵");

/** Its tables of character widths take long to load, and only a terminal needs them. */
const wrapAnsi = process.stdout.isTTY ? (await import("wrap-ansi")).default : undefined;

export const INDENT = "   ";
/** Longer lines are hard to read. */
const WIDEST = 120;
/** In less room than this, wrapping leaves a word to a line. */
const NARROWEST = 20;

/** Breaks text between words at the terminal's width, and inside a word that is wider. Piped output keeps whole lines. */
export function wrapped(indent: string, text: string): string {
  const width = Math.min(process.stdout.columns ?? 0, WIDEST) - indent.length;
  const lines = wrapAnsi && width > NARROWEST ? wrapAnsi(text, width, { hard: true }).split("\n") : [text];
  return lines.map((line) => indent + line).join("\n");
}

/** "1. Title · note" */
export const numbered = (rank: number, title: string, note: string | null): string =>
  `${rank}.`.padEnd(INDENT.length) +
  wrapped(INDENT, styled("bold", title) + (note ? ` · ${styled("green", note)}` : "")).slice(INDENT.length);

import { count, dollars, percent, plural } from "../core/common/words.ts";
import type { Agent, Excerpt, Finding, Report, RequestReport } from "../core/contract/report.ts";
import { affected, type RowsById, rowsById } from "../core/present/affected.ts";
import { reveal } from "../core/present/invisible.ts";
import { estimateNote } from "../core/present/plan.ts";
import {
  byKind,
  cacheCount,
  callNotes,
  describe,
  fixLabel,
  headlines,
  impact,
  known,
  modelName,
  omissions,
  recovers,
  titleOf,
  verdictText,
} from "../core/present/wording.ts";
import { planParagraphs } from "./plan.ts";
import { hasColour, INDENT, numbered, oneLine, styled, wrapped } from "./terminal.ts";

const MOST_FINDINGS = 12;
const MOST_UNREADABLE = 5;
const MOST_AGENTS = 6;

export function summaryText(report: Report): string {
  const { totals, requests, findings, agents } = report;
  if (!requests.length && !report.unreadable.length) {
    return "No LLM calls were found. If the app calls its provider from a server, capture that with coldbyte record.\n";
  }
  const figures = headlines(totals).map(
    ({ label, value, alarm }) => `${styled(alarm ? ["bold", "red"] : "bold", value)} ${label}`,
  );
  const rows = rowsById(requests);
  const paragraphs = [
    [
      `${plural(totals.requests, "request")}, ${count(totals.misses)} with a cache miss`,
      wrapped("", figures.slice(0, -4).join(" · ")),
      wrapped("", `Tokens: ${figures.slice(-4).join(" · ")}`),
      ...[estimateNote(report) ?? []].flat().map((note) => wrapped("", note)),
      ...(agents.length > 1
        ? [
            wrapped(
              "",
              `Agents: ${agents.slice(0, MOST_AGENTS).map(agentText).join(" · ")}${agents.length > MOST_AGENTS ? ` · ${agents.length - MOST_AGENTS} more` : ""}`,
            ),
          ]
        : []),
    ].join("\n"),
    ...planParagraphs(report),
    ...byKind(findings).flatMap(([heading, found]) => [
      styled("bold", heading),
      ...found.slice(0, MOST_FINDINGS).map((finding, i) => findingText(finding, i + 1, rows)),
      ...(found.length > MOST_FINDINGS ? [`${found.length - MOST_FINDINGS} more are in --json.`] : []),
    ]),
    findings.length || totals.hitRate === null || totals.unknown ? "" : "No cache miss, and nothing to fix.",
    notesOf(report)
      .map((note) => wrapped("", oneLine(note)))
      .join("\n"),
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}

const agentText = ({ name, requests, costUsd, hitRate }: Agent): string =>
  `${name} (${[plural(requests, "request"), known(costUsd, dollars, ""), known(hitRate, (rate) => `${percent(rate)} hit rate`, "")].filter(Boolean).join(", ")})`;

function findingText(finding: Finding, rank: number, rows: RowsById): string {
  const { fix, example } = finding;
  const worth = recovers(finding);
  const place =
    example && `Request ${rows.get(example.id)?.number}, byte ${count(example.byte)}, at ${oneLine(example.pointer)}`;
  return [
    numbered(rank, oneLine(titleOf(finding)), worth && `recovers ${worth}`),
    wrapped(INDENT, oneLine(describe(finding))),
    ...(place ? [wrapped(INDENT, place)] : []),
    ...(example?.excerpt && finding.kind !== "pattern"
      ? excerptLines(example.excerpt).map((line) => wrapped(INDENT, line))
      : []),
    wrapped(INDENT, `${fixLabel(finding)}: ${oneLine(fix)}`),
    styled("dim", wrapped(INDENT, [affected(finding, rows), ...impact(finding).split(" · ").slice(1)].join(" · "))),
  ].join("\n");
}

/** The changed line before and after. Without colour, brackets mark the change. */
function excerptLines({ lead, removed, added, trail }: Excerpt): string[] {
  const plain = (text: string, changed: boolean) => oneLine(reveal(text, changed).join("").replaceAll("↵\n", "↵"));
  const [start, end] = [lead, trail].map((text) => plain(text, false));
  const line = (sign: string, colour: "red" | "green", text: string) => {
    const marked = hasColour() ? styled([colour, "inverse"], plain(text, true)) : `[${plain(text, true)}]`;
    return `${styled(colour, sign)} ${start}${marked}${end}`;
  };
  return [
    ...(removed || start || end ? [line("-", "red", removed)] : []),
    ...(added || start || end ? [line("+", "green", added)] : []),
  ];
}

function notesOf(report: Report): string[] {
  return [
    ...omissions(report),
    ...callNotes(report.requests),
    ...report.unreadable.slice(0, MOST_UNREADABLE).map(({ entry, reason }) => `Entry ${entry}: ${reason}`),
    ...report.explicitCaches.map(
      ({ entry, uses, creationUsd, storageUsd }) =>
        `The Gemini cache made at entry ${entry} served ${plural(uses.length, "request")}. Beside the totals: creation ${known(creationUsd, dollars, "unknown")}, storage ${known(storageUsd, dollars, "unknown")}.`,
    ),
  ];
}

/** One call, as it happens. */
export function requestLine(row: RequestReport): string {
  const { number, verdict, cost, wastedUsd, lostTokens } = row;
  const colour = verdict === "miss" || verdict === "failed" ? "red" : verdict === "hit" ? "green" : "dim";
  const loss = wastedUsd ? `≈ ${dollars(wastedUsd)} wasted` : lostTokens ? `≈ ${count(lostTokens)} tokens lost` : "";
  return [
    `#${number}`.padEnd(4),
    oneLine(modelName(row.model)),
    styled(colour, oneLine(`${verdict === "miss" ? "Miss: " : ""}${verdictText(row)}`)),
    `read ${known(cacheCount(row, "read"), count, "unknown")}`,
    `write ${known(cacheCount(row, "write"), count, "unknown")}`,
    cost ? dollars(cost.usd) : "cost unknown",
    loss,
  ]
    .filter(Boolean)
    .join("  ");
}

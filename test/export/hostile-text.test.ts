import { parse as parseCsv } from "csv-parse/sync";
import fc from "fast-check";
import { marked } from "marked";
import { parse as parseHtml } from "parse5";
import { expect, test } from "vitest";
import { rowsById } from "../../src/core/present/affected.ts";
import { fixBrief } from "../../src/export/brief.ts";
import { literal } from "../../src/export/markdown-text.ts";
import { renderReport } from "../../src/export/render.ts";
import { agentEntries, entry, harOf, reportOf } from "../ui/captures.ts";

const FRAGMENTS = [
  ...[
    "<script>alert(1)</script>",
    "<img src=x onerror=1>",
    "</title>",
    "</style>",
    "<!--",
    '" onclick="',
    "'",
    "&lt;",
    "&",
  ],
  ...[
    "```",
    "````",
    "`",
    "~~~",
    "|",
    "\\",
    "# ",
    "**b**",
    "_i_",
    "~~s~~",
    "[a](b)",
    "![a](b)",
    "http://a.test",
    "www.a.test",
    "a@b.test",
    "> ",
    "---",
  ],
  ...["=1+1", "+", "-", "@", "＝", ",", ";", '"', "\t", "\n", "\r\n", "\n\n", " ", "    ", "word", "缓存🙂"],
  ...["\u001b[2J", "\u009b", "\0", "\u007f", "\u202e", "\u2028", "\ud800"],
];
const hostile = fc.array(fc.constantFrom(...FRAGMENTS), { minLength: 1, maxLength: 6 }).map((parts) => parts.join(""));
const RUNS = { seed: 1, numRuns: 150, examples: FRAGMENTS.map((fragment) => [fragment]) };

/** Every field that a capture can put text in. */
const CAPTURED = new Set([
  "model",
  "host",
  "pointer",
  "quote",
  "what",
  "title",
  "fix",
  "lead",
  "removed",
  "added",
  "trail",
  "reason",
  "name",
  "providerDiagnosis",
]);

const report = await reportOf(harOf([...agentEntries(), entry(80, '{"messages":[,]}', {})]));
report.explicitCaches.push({
  name: "",
  entry: 9,
  model: "",
  tokens: 1,
  storedMs: 1,
  creationUsd: 1,
  storageUsd: 1,
  uses: [],
});

const withText = (text) =>
  JSON.parse(JSON.stringify(report, (key, value) => (CAPTURED.has(key) && typeof value === "string" ? text : value)));
const render = (text, format) => renderReport(withText(text), format, { title: text });

/** Elements and attribute names as a browser parses them, less the spans that stand for invisible characters. */
const shapeOf = (node) =>
  (node.childNodes ?? [])
    .filter(
      (child) =>
        child.nodeName !== "#text" && !child.attrs?.some(({ name, value }) => name === "class" && value === "sign"),
    )
    .map((child) => `<${child.nodeName} ${child.attrs?.map(({ name }) => name)}>${shapeOf(child)}</>`)
    .join("");

const textOf = (node) => node.value ?? node.childNodes.map(textOf).join("");

test("captured text adds no element or attribute to HTML", () => {
  const plain = shapeOf(parseHtml(render("plain", "html")));
  expect(plain).not.toMatch(/script|src|href/);
  fc.assert(
    fc.property(hostile, (text) => {
      expect(shapeOf(parseHtml(render(text, "html")))).toBe(plain);
    }),
    RUNS,
  );
});

test.each([
  ["a report", (text) => render(text, "md")],
  ["a fix brief", (text) => fixBrief(withText(text).findings[0], rowsById(withText(text).requests))],
])("captured text adds no structure to %s in Markdown", (_, write) => {
  const shape = (text) => shapeOf(parseHtml(marked(write(text))));
  const plain = shape("plain");
  fc.assert(
    fc.property(hostile, (text) => {
      expect(shape(text)).toBe(plain);
    }),
    RUNS,
  );
});

test("escaped Markdown reads back as the text itself", () => {
  fc.assert(
    fc.property(
      fc.oneof(
        fc.string(),
        hostile.filter((text) => !/[\p{C}\u2028]/u.test(text)),
      ),
      (text) => {
        expect(textOf(parseHtml(marked(`x ${literal(text)} x`))).trim()).toBe(`x ${text} x`);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

test("captured text stays in its CSV cell and starts no formula", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const rows = parseCsv(render(text, "csv"), { columns: true, bom: true });
      expect(rows.map(({ verdict }) => verdict)).toEqual(report.requests.map(({ verdict }) => verdict));
      for (const cell of [rows[2].model, rows[2].host, rows[2].change_pointer])
        expect(cell).not.toMatch(/^\s*[=+\-@＝]/);
    }),
    RUNS,
  );
});

test("no format passes on a control character, and JSON still holds the exact text", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      for (const format of ["html", "md", "json", "csv"]) {
        expect(render(text, format).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}]/u);
      }
      expect(JSON.parse(render(text, "json"))).toEqual(withText(text));
    }),
    RUNS,
  );
});

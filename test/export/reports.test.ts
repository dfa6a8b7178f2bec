import { parse as parseCsv } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { rowsById } from "../../src/core/present/affected.ts";
import { fixBrief } from "../../src/export/brief.ts";
import { renderReport } from "../../src/export/render.ts";
import { agentEntries, callEntry, entry, harOf, prose, reportOf } from "../ui/captures.ts";

const FORMATS = ["html", "md", "json", "csv"];
const report = await reportOf(harOf(agentEntries()));

describe.each(FORMATS)("a report as %s", (format) => {
  test("holds no key, address or local path", () => {
    const text = renderReport(report, format, { title: "/home/kim/run.har" });
    expect(text).toContain("sonnet-4-6");
    expect(text).not.toMatch(/test-key|ops@example|kim/);
  });

  test("holds no prompt text without excerpts", async () => {
    const prompt = /10:01:12|Current time|请用中文|invoice|refund/;
    expect(renderReport(await reportOf(harOf(agentEntries()), "none"), format)).not.toMatch(prompt);
    expect(prompt.test(renderReport(report, format))).toBe(format !== "csv");
  });

  test("of an empty session shows no false figure", async () => {
    const text = renderReport(await reportOf(harOf([])), format);
    expect(text.replace(/<style>.*<\/style>/s, "")).not.toMatch(/NaN|undefined|Infinity|\$0|\b0%/);
  });
});

test("JSON is the result itself", () => {
  expect(JSON.parse(renderReport(report, "json"))).toEqual(report);
});

test("CSV has a row per request, and leaves empty what is not known", async () => {
  const silent = entry(
    90,
    '{"model":"local","messages":[{"role":"user","content":"Hi"}]}',
    { choices: [{ message: { content: "Hello" } }], usage: { prompt_tokens: 9, completion_tokens: 2 } },
    { url: "http://localhost:8000/v1/chat/completions" },
  );
  const csv = renderReport(await reportOf(harOf([...agentEntries(), silent])), "csv");
  const rows = parseCsv(csv, { columns: true, bom: true });
  expect(rows).toHaveLength(8);
  expect(rows[2]).toMatchObject({
    verdict: "miss",
    causes: "volatile-value",
    read: "0",
    write: "3200",
    change_pointer: "/system/0/text",
  });
  // 4 uncached at $3, 3,200 written at $3.75 and 50 output at $15 a million.
  expect(rows[2].cost_usd).toBe("0.012762");
  expect(rows[7]).toMatchObject({
    verdict: "unknown",
    uncached: "9",
    read: "",
    write: "",
    cost_usd: "",
    lost_tokens: "",
  });
});

test.each(["html", "md"])("%s has the summary, ranked findings, groups and method", (format) => {
  const text = renderReport(report, format);
  const [best, second] = report.findings;
  const places = [
    "hit rate",
    `1. ${best.title}`,
    `2. ${second.title}`,
    "Groups",
    report.method.pricesSource.replace("@", ""),
  ].map((part) => text.indexOf(part));
  expect(places).not.toContain(-1);
  expect(places).toEqual(places.toSorted((a, b) => a - b));
});

test.each(["html", "md"])("with no price, %s counts tokens in place of dollars", async (format) => {
  const unpriced = await reportOf(harOf(agentEntries()).replaceAll(/claude-\w+-4-\d/g, "house-model"));
  const text = renderReport(unpriced, format);
  expect(text).toContain("tokens lost");
  expect(text).not.toMatch(/\$\d/);
});

test("HTML stays under 1 MB when each of 300 requests misses for a reason of its own", async () => {
  const entries = Array.from({ length: 300 }, (_, turn) =>
    callEntry(turn, {
      system: `${prose(1, 100)}\n${prose(100 + turn, 3)}`,
      tools: [`tool_${turn}`],
      turns: [prose(3, 40)],
      write: 3000,
    }),
  );
  const large = await reportOf(harOf(entries));
  expect(large.totals.misses).toBe(299);
  expect(Buffer.byteLength(renderReport(large, "html"))).toBeLessThan(1e6);
});

test("a fix brief names the call, the place, the change and the fix, masked", () => {
  const finding = report.findings.find(({ cause }) => cause === "volatile-value");
  const brief = fixBrief(finding, rowsById(report.requests));
  expect(brief).toContain("`claude-sonnet-4-6` on `api.anthropic.com`");
  expect(brief).toContain("`/system/0/text`");
  expect(brief).toMatch(/^- .*10:00:00.*^\+ .*10:01:12/ms);
  expect(brief).toContain("(request 3)");
  expect(brief).toContain(`**Fix:** ${finding.fix}`);
  expect(brief).not.toContain("ops@example");
});

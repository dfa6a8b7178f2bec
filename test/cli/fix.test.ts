import { spawnSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { builtPath } from "../../src/built.ts";
import { scratch } from "../recorder/support.ts";
import { faultySession, served } from "../support/scenario/faults.ts";
import { harOf, reportOf } from "../support/scenario.ts";

const KEY = `sk-ant-api03-${"k3Y".repeat(20)}`;
const entries = faultySession({ api: "anthropic", faults: ["clock", "shuffled tools"] });
for (const { request } of entries) request.headers.push({ name: "x-api-key", value: KEY });

function workspace() {
  const cwd = scratch();
  const path = (name) => join(cwd, name);
  writeFileSync(path("run.har"), JSON.stringify(harOf(entries)));
  writeFileSync(path("empty.har"), JSON.stringify(harOf([])));
  writeFileSync(path("notes.txt"), "Just notes.");
  writeFileSync(path("old.har"), "old");
  const run = (line) =>
    spawnSync(process.execPath, [builtPath("node", "cli.js"), ...line.split(" ")], { cwd, encoding: "utf8" });
  return Object.assign(run, { path, read: (name) => readFileSync(path(name), "utf8") });
}

test.each([
  ["", "costUsd"],
  [" --safe", "safeCostUsd"],
])("fix%s writes requests that cost what the plan says, with no key and no usage", (option, figure) => {
  const coldbyte = workspace();
  const { status, stdout } = coldbyte(`fix run.har -o fixed.har${option}`);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/^With \d (safe )?changes?, this session costs ≈ \$/)]);
  const text = coldbyte.read("fixed.har");
  const fixed = JSON.parse(text).log.entries;
  const place = ({ request, startedDateTime }) => [request.url, startedDateTime];
  expect(fixed.map(place)).toEqual(entries.map(place));
  expect(text).not.toMatch(/k3Y|_tokens":\d/);
  expect(statSync(coldbyte.path("fixed.har")).mode & 0o077).toBe(0);
  const next = reportOf(served(fixed, "anthropic", "claude-sonnet-4-6"));
  expect(next.totals.costUsd / reportOf(entries).plan[figure]).toBeCloseTo(1, 1);
});

test("the fixed file is analysed as simulated, and has none of the fixed causes", () => {
  const coldbyte = workspace();
  coldbyte("fix run.har -o fixed.har");
  const { totals, findings, requests } = JSON.parse(coldbyte("analyze fixed.har --json").stdout);
  expect([totals.costUsd, totals.read, findings]).toEqual([null, null, []]);
  expect(requests.at(-1)).toMatchObject({ caveats: ["unsent"], estimate: { read: expect.any(Number) } });
  expect(coldbyte("analyze fixed.har").stdout).toContain("Simulated");
});

test.each([
  ["fix run.har", "Name one capture and an output"],
  ["fix missing.har -o old.har", "No such file"],
  ["fix notes.txt -o old.har", "notes.txt"],
  ["fix empty.har -o old.har", "nothing to fix"],
  ["fix run.har -o old.har --prices notes.txt", "These are not prices"],
  ["fix run.har -o run.har", "This is an input"],
  ["fix run.har -o notes.txt", "must end in .har"],
])("%s gets one clear line, and leaves the files alone", (line, words) => {
  const coldbyte = workspace();
  const before = ["old.har", "run.har", "notes.txt"].map(coldbyte.read);
  const { status, stdout, stderr } = coldbyte(line);
  expect([status, stdout, stderr.trimEnd().split("\n")]).toEqual([2, "", [expect.stringContaining(words)]]);
  expect(["old.har", "run.har", "notes.txt"].map(coldbyte.read)).toEqual(before);
});

test("the terminal and the Markdown report carry the same plan", () => {
  const coldbyte = workspace();
  coldbyte("report run.har -o out.md");
  const [headline] = coldbyte("fix run.har -o fixed.har").stdout.split("\n");
  expect(coldbyte("analyze run.har").stdout).toContain(headline);
  expect(coldbyte.read("out.md")).toContain(headline);
});

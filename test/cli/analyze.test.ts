import { spawnSync } from "node:child_process";
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { builtPath } from "../../src/built.ts";
import { scratch } from "../recorder/support.ts";
import { harOf, scenario } from "../support/scenario.ts";

function withClock(options = {}, lead = "") {
  const run = scenario("anthropic", options);
  const { system } = run.chat;
  for (let i = 0; i < 4; i++) {
    run.chat.system = `${lead}Time: 10:0${i}:00\n${system}`;
    run.turn();
  }
  return run.har();
}

const FILES = {
  "clock.har": withClock(),
  "healthy.har": scenario().turns(12).har(),
  "unpriced.har": withClock({ model: "claude-of-our-own" }),
  "silent.har": scenario("chat")
    .turns(2, { response: { choices: [{ message: {} }] } })
    .har(),
  "hostile.har": withClock({ model: "claude\u001b]0;owned\u0007\nX" }, "\u001b[2J\u009b1m\u202e"),
  "empty.har": harOf([]),
  "notes.txt": "Just notes.",
  "prices.json": { "claude-of-our-own": { input: 3, output: 15, read: 0.3, write: 3.75 } },
  "bad-prices.json": { m: { input: "3", output: 15 } },
};

function workspace() {
  const cwd = scratch();
  for (const [name, content] of Object.entries(FILES)) writeFileSync(join(cwd, name), JSON.stringify(content));
  const run = (line, { node = [], ...options } = {}) =>
    spawnSync(process.execPath, [...node, builtPath("node", "cli.js"), ...line.split(" ")], {
      cwd,
      encoding: "utf8",
      ...options,
    });
  return Object.assign(run, { path: (name) => join(cwd, name) });
}

test("the summary leads with the waste, and marks the changed text", () => {
  const { stdout, stderr, status } = workspace()("analyze clock.har");
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(/^clock\.har: 4 requests, 3 with a cache miss\n≈ \$0\.\d+ wasted/);
  expect(stdout).toMatch(/- ‹6 characters.*\[10:02:00\].*\n {3}\+ .*\[10:03:00\]/);
  expect(workspace()("analyze clock.har --full-excerpts").stdout).toContain(
    "- Time: [10:02:00]\n   + Time: [10:03:00]",
  );
});

test("--json gives the documented result, from a file or standard input, and a list for several files", () => {
  const coldbyte = workspace();
  const result = JSON.parse(coldbyte("analyze clock.har --json").stdout);
  expect(result).toMatchObject({
    schema: 1,
    totals: { requests: 4 },
    groups: [{ system: "v1", tools: "v1", requests: 4 }],
  });
  expect(result.findings[0]).toMatchObject({ cause: "volatile-value", entries: [1, 2, 3] });
  expect(JSON.parse(coldbyte("analyze - --json", { input: JSON.stringify(FILES["clock.har"]) }).stdout)).toEqual(
    result,
  );
  expect(JSON.parse(coldbyte("analyze clock.har empty.har --json").stdout).map(({ file }) => file)).toEqual([
    "clock.har",
    "empty.har",
  ]);
});

test("without prices, tokens take the place of dollars, until prices are given", () => {
  const coldbyte = workspace();
  expect(coldbyte("analyze unpriced.har").stdout).not.toContain("$");
  const wasted = (line) => JSON.parse(coldbyte(line).stdout).totals.wastedUsd;
  expect(wasted("analyze unpriced.har --json --prices prices.json")).toBeCloseTo(wasted("analyze clock.har --json"), 9);
});

test("escapes in captured text never reach the terminal", () => {
  const coldbyte = workspace();
  for (const line of ["", " --json"].map((format) => `analyze hostile.har --full-excerpts${format}`)) {
    expect(coldbyte(line).stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  }
  expect(coldbyte("analyze hostile.har --full-excerpts").stdout).toContain("⟨U+001B⟩[2J");
  expect(coldbyte("analyze hostile.har").stdout).not.toContain("2J");
  expect(coldbyte("analyze hostile.har --no-excerpts").stdout).not.toMatch(/2J|10:0/);
});

test.each(["", "analyze ", "report ", "record ", "open "])("%s--help fits 80 columns", (command) => {
  const { status, stdout } = workspace()(`${command}--help`);
  expect([status, stdout.split("\n").filter((line) => line.length > 80)]).toEqual([0, []]);
  expect(stdout).toContain(`Usage: coldbyte ${command}`);
});

describe("gates", () => {
  test.each([
    ["healthy.har --min-hit-rate 0.8 --max-wasted 0 --fail-on any", 0, ""],
    ["clock.har --min-hit-rate 0% --max-wasted 1 --fail-on expired,key-order", 0, ""],
    ["clock.har --min-hit-rate 0.8", 1, "under --min-hit-rate 0.8"],
    ["healthy.har clock.har --max-wasted 0.001", 1, "clock.har: ≈ $"],
    ["clock.har --fail-on expired,volatile-value", 1, "volatile-value (requests 2, 3, 4)"],
    ["unpriced.har --max-wasted 100", 1, "no price"],
    ["silent.har --min-hit-rate 0", 1, "nothing to judge"],
    ["silent.har --fail-on expired", 1, "nothing to judge"],
    ["empty.har --max-wasted 1", 1, "nothing to judge"],
    ["empty.har --fail-on volatile-value", 1, "nothing to judge"],
  ])("%s exits with %i", (line, status, why) => {
    const result = workspace()(`analyze ${line}`);
    expect(result.status).toBe(status);
    expect(result.stderr).toContain(why);
  });

  test("a file that is cut off is analysed, and passes no gate", () => {
    const coldbyte = workspace();
    const input = JSON.stringify(FILES["healthy.har"]).slice(0, -500);
    expect(coldbyte("analyze -", { input })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("11 requests"),
      stderr: expect.stringContaining("cut off"),
    });
    expect(coldbyte("analyze - --min-hit-rate 0.1", { input }).status).toBe(1);
  });
});

test.each([
  ["analyze missing.har", "missing.har: No such file"],
  ["analyze --merge clock.har notes.txt", "notes.txt: This is not a HAR"],
  ["analyze --merge clock.har missing.har", "missing.har: No such file"],
  ["analyze clock.har --no-excerpts --full-excerpts", "not both"],
  ["report clock.har healthy.har -o out.md", "--merge"],
  ["analyze notes.txt", "not a HAR"],
  ["analyze prices.json", "no log.entries"],
  ["analyze", "Name a HAR"],
  ["analyze clock.har --wat", "--wat"],
  ["analyze clock.har --min-hit-rate 80", "from 0 to 1"],
  ["analyze clock.har --max-wasted lots", "takes dollars"],
  ["analyze clock.har --fail-on clock", 'does not know "clock"'],
  ["analyze clock.har --prices bad-prices.json", '"input" of "m"'],
  ["analyse clock.har", "no command"],
  ["report clock.har", "-o report.html"],
  ["report clock.har -o out.pdf", "must end in"],
  ["report clock.har -o nowhere/out.md", "No such file or folder"],
  ["report clock.har --prices prices.json -o prices.json", "This is an input"],
])("%s gets one clear line and status 2", (line, words) => {
  const { status, stdout, stderr } = workspace()(line);
  expect([status, stdout, stderr.trimEnd().split("\n").length]).toEqual([2, "", 1]);
  expect(stderr).toContain(words);
});

test.each(["html", "md", "json", "csv"])("report writes %s, with prompt text or without", (extension) => {
  const coldbyte = workspace();
  const written = (options) => {
    expect(coldbyte(`report clock.har -o out.${extension}${options}`).status).toBe(0);
    return readFileSync(coldbyte.path(`out.${extension}`), "utf8");
  };
  expect(written("")).toContain(extension === "csv" ? "volatile-value" : "10:03:00");
  expect(written(" --no-excerpts")).not.toContain("10:03:00");
});

test("--merge shows what two runs fail to share, and counts a call that is in both once", () => {
  const coldbyte = workspace();
  const [first, ...rest] = FILES["clock.har"].log.entries;
  writeFileSync(coldbyte.path("a.har"), JSON.stringify(harOf([first])));
  writeFileSync(coldbyte.path("b.har"), JSON.stringify(harOf(rest.slice(0, 1))));
  expect(coldbyte("analyze a.har b.har").stdout).not.toContain("1 with a cache miss");
  const { totals, findings } = JSON.parse(coldbyte("analyze --merge a.har b.har a.har --json").stdout);
  expect([totals.requests, findings[0].cause]).toEqual([2, "volatile-value"]);
  expect(coldbyte("report --merge a.har b.har -o both.md").status).toBe(0);
  expect(readFileSync(coldbyte.path("both.md"), "utf8")).toContain("10:01:00");
});

test.skipIf(process.platform === "win32")("a report that cannot be written whole leaves the old one", () => {
  const coldbyte = workspace();
  writeFileSync(coldbyte.path("out.html"), "The old report");
  const before = readdirSync(coldbyte.path(""));
  const command = [process.execPath, builtPath("node", "cli.js"), "report", "clock.har", "-o", "out.html"];
  const { status } = spawnSync("sh", ["-c", 'ulimit -f 4; exec "$@"', "sh", ...command], { cwd: coldbyte.path("") });
  expect([status, readFileSync(coldbyte.path("out.html"), "utf8")]).toEqual([2, "The old report"]);
  expect(readdirSync(coldbyte.path(""))).toEqual(before);
});

test("entries past the limits are refused under a memory cap, and the rest are read", () => {
  const coldbyte = workspace();
  const [first, second] = FILES["healthy.har"].log.entries;
  const path = coldbyte.path("huge.har");
  const appendHuge = (entry, megabytes) => {
    const [start, end] = JSON.stringify(entry).split("HUGE");
    for (const part of [start, ...Array(megabytes).fill("x".repeat(2 ** 20)), end, ","]) appendFileSync(path, part);
  };
  writeFileSync(path, `{"log":{"entries":[${JSON.stringify(first)},`);
  appendHuge(
    { ...first, request: { ...first.request, postData: { text: '{"messages":"HUGE"}' } }, response: { status: 413 } },
    200,
  );
  appendHuge({ ...first, comment: "HUGE" }, 200);
  appendFileSync(path, `${JSON.stringify(second)}]}}`);

  const { requests, unreadable, notices } = JSON.parse(
    coldbyte("analyze huge.har --json", { node: ["--max-old-space-size=96"] }).stdout,
  );
  expect(requests.map(({ entry, verdict }) => [entry, verdict])).toEqual([
    [0, "first"],
    [3, "hit"],
  ]);
  expect(unreadable).toMatchObject([{ entry: 1, reason: expect.stringContaining("64 MB") }]);
  expect(notices).toEqual([expect.stringContaining("128 MB")]);
});

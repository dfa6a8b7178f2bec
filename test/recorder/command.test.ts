import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { settingsFor } from "../../src/cli/record/sdks.ts";
import { MODES } from "../../src/demo/agent/modes.ts";
import { SCRIPT } from "../../src/demo/agent/script.ts";
import { until } from "../support/until.ts";
import { coldbyte, prompt, readExchanges, recordCommand, scratch, send, serve, standIn, unpacked } from "./support.ts";

const emptyAnswers = () => serve((incoming, response) => incoming.resume().on("end", () => response.end("{}")));

describe.skipIf(process.platform === "win32")("coldbyte record", () => {
  test("prints a line for each call and a summary, and leaves a file that analyze and report read", async () => {
    const run = await recordCommand((await standIn()).url);
    expect(run.stdout).toContain(`ANTHROPIC_BASE_URL=${run.url} `);
    const conversation = MODES.anthropic.start();
    await conversation(SCRIPT[0].question, { url: run.url, stream: true, faults: ["clock"] });
    await until(() => /miss.*\$0\.\d+/i.test(run.stdout));
    expect(run.stdout).toMatch(/clock|time/i);

    run.child.kill("SIGINT");
    expect([await run.status, run.stderr]).toEqual([0, ""]);
    expect(run.stdout).toMatch(/hit rate[\s\S]*Saved to/i);
    const analyze = coldbyte(["analyze", run.out, "--json"]);
    await analyze.status;
    expect(JSON.parse(analyze.stdout).requests).toMatchObject([
      { source: "server", verdict: "first" },
      { source: "server", verdict: "miss", causes: [{ id: "volatile-value" }] },
    ]);
    const page = join(scratch(), "report.html");
    expect(await coldbyte(["report", run.out, "-o", page]).status).toBe(0);
    expect(readFileSync(page, "utf8")).toContain("claude-sonnet-4-6");
  });

  test("the file is its owner's alone, holds no credential and stores repeated text once", async () => {
    const run = await recordCommand(await emptyAnswers());
    const long = Array.from({ length: 20_000 }, (_, i) => `line ${i}`).join(" ");
    const headers = { authorization: "Bearer SECRET-in-a-header", "x-api-key": "SECRET-key-12345", cookie: "a=SECRET" };
    const mcp_servers = [{ type: "url", name: "a", authorization_token: "SECRET-in-the-body" }];
    for (let i = 0; i < 20; i++) {
      await send(run.url, { path: "/v1/messages?key=SECRET", headers, body: prompt(`${long} ${i}`, { mcp_servers }) });
    }
    expect(statSync(run.out).mode & 0o777).toBe(0o600);
    expect(statSync(run.out).size).toBeLessThan(long.length / 2);
    expect(unpacked(run.out)).toContain("line 19999");
    expect(unpacked(run.out) + run.stdout).not.toContain("SECRET");
    expect((await readExchanges(run.out)).filter(({ body }) => String(body).includes(long))).toHaveLength(20);
  });

  test("calls still pass when the file cannot grow, and the exit says what it lacks", async () => {
    const run = await recordCommand(await emptyAnswers(), { wrapper: ["sh", "-c", 'ulimit -f 8; exec "$@"', "sh"] });
    const long = Array.from({ length: 5000 }, (_, i) => i).join();
    for (const text of ["fits", long, "waits"]) expect((await send(run.url, { body: prompt(text) })).text).toBe("{}");
    run.child.kill("SIGTERM");
    expect(await run.status).toBe(2);
    expect(run.stderr).toContain("lacks the last 2 calls");
    expect(await readExchanges(run.out)).toMatchObject([{ body: prompt("fits") }]);
  });

  test("calls still pass when nobody reads its output", async () => {
    const run = await recordCommand(await emptyAnswers());
    run.child.stdout.destroy();
    for (let i = 0; i < 100; i++) expect((await send(run.url)).text).toBe("{}");
    expect(await readExchanges(run.out)).toHaveLength(100);
  });

  test("serves several upstreams at once, each on its own port, into one session", async () => {
    const named = (name) => serve((incoming, response) => incoming.resume().on("end", () => response.end(name)));
    const [first, second] = [await named("1"), await named("2")];
    const run = await recordCommand(first, { args: ["--upstream", `MY_URL=${second}/v1`] });
    const [, other] = /MY_URL=(\S+)\/v1\s/.exec(run.stdout);
    expect((await Promise.all([send(run.url), send(other)])).map(({ text }) => text)).toEqual(["1", "2"]);
    expect((await readExchanges(run.out)).map(({ url }) => new URL(url).origin).sort()).toEqual([first, second].sort());
  });

  test("keeps the feed's token from run to run, where only its owner can read it", async () => {
    const [upstream, env] = [await emptyAnswers(), { COLDBYTE_HOME: join(scratch(), "new") }];
    const tokenOf = async (options) => (await recordCommand(upstream, options)).feed.split("/").at(-1);
    const token = await tokenOf({ env });
    expect(await Promise.all([tokenOf({ env }), tokenOf({})])).toEqual([token, expect.not.stringContaining(token)]);
    expect(statSync(join(env.COLDBYTE_HOME, "feed-token")).mode & 0o777).toBe(0o600);
  });

  test("a line for a call quotes nothing of the provider's error", async () => {
    const error = JSON.stringify({ error: { message: "No such user: PRIVATE" } });
    const run = await recordCommand(await serve((_, response) => response.writeHead(400).end(error)));
    await send(run.url);
    await until(() => run.stdout.includes("Failed"));
    expect(run.stdout).not.toContain("PRIVATE");
  });

  test("never overwrites a file", async () => {
    const out = join(scratch(), "mine.jsonl");
    writeFileSync(out, "mine");
    const run = coldbyte(["record", "--upstream", await emptyAnswers(), "--port", "0", "--out", out]);
    expect([await run.status, run.stderr, readFileSync(out, "utf8")]).toEqual([
      2,
      expect.stringContaining("exists"),
      "mine",
    ]);
  });

  test("refuses bad options in one line, and leaves no file", async () => {
    const [upstream, taken] = [await emptyAnswers(), await emptyAnswers()];
    const cwd = scratch();
    for (const [args, words] of [
      [[], "--upstream https://"],
      [["--upstream", "localhost:8080"], "--upstream https://"],
      [["--upstream", upstream.replace("//", "//user:SECRET@")], "no credentials"],
      [["--upstream", upstream, "--port", "70000"], "--port takes"],
      [["--upstream", upstream, "--port", new URL(upstream).port], "upstream's own"],
      [["--upstream", upstream, "--port", new URL(taken).port], "in use"],
      [["--upstream", upstream, "--port", "0", "--out", "no/such/folder.jsonl"], "no such file"],
      [["--upstream", upstream, "--bogus"], "--bogus"],
    ]) {
      const run = coldbyte(["record", ...args], { cwd });
      expect([await run.status, run.stderr.trim().split("\n")]).toEqual([2, [expect.stringContaining(words)]]);
      expect(run.stderr).not.toContain("SECRET");
    }
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("names the file itself", async () => {
    const cwd = scratch();
    const run = coldbyte(["record", "--upstream", await emptyAnswers(), "--port", "0"], { cwd });
    const [name] = await until(() => /coldbyte-\d{8}-\d{6}\.jsonl/.exec(run.stdout));
    expect(existsSync(join(cwd, name))).toBe(true);
  });
});

test.each([
  ["https://api.anthropic.com", ["ANTHROPIC_BASE_URL=R", "ANTHROPIC_BASE_URL=R/v1"]],
  ["https://api.anthropic.com/v1/", ["ANTHROPIC_BASE_URL=R", "ANTHROPIC_BASE_URL=R/v1"]],
  ["https://api.openai.com", ["OPENAI_BASE_URL=R/v1"]],
  ["https://generativelanguage.googleapis.com/v1beta", ["GOOGLE_GEMINI_BASE_URL=R"]],
  ["https://openrouter.ai/api/v1", expect.arrayContaining(["OPENAI_BASE_URL=R/api/v1", "ANTHROPIC_BASE_URL=R/api"])],
])("the settings printed for %s", (upstream, settings) => {
  expect(settingsFor(new URL(upstream), "R").map(({ setting }) => setting)).toEqual(settings);
});

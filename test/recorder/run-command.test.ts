import { execFile } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { builtPath } from "../../src/built.ts";
import { ownCommand } from "../../src/cli/hint.ts";
import { upstreamOf, upstreamsOfCommand } from "../../src/cli/record/upstreams.ts";
import { scenario } from "../support/scenario.ts";
import { until } from "../support/until.ts";
import {
  coldbyte,
  hasOpenssl,
  ownEnvironment,
  readExchanges,
  scratch,
  serve,
  serveSecurely,
  standIn,
} from "./support.ts";

const APP = resolve("test/recorder/app.mjs");

/** Answers as any of the three providers, and notes the paths. */
async function providers() {
  const demo = await standIn();
  const paths = [];
  function handler(incoming, response) {
    paths.push(incoming.url);
    if (incoming.url.includes("gemini")) {
      const candidates = [{ content: { role: "model", parts: [{ text: "Hi" }] }, finishReason: "STOP" }];
      const answer = JSON.stringify({ candidates, usageMetadata: { promptTokenCount: 9 } });
      return response.setHeader("content-type", "application/json").end(answer);
    }
    const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request(demo.url + /\/v1\/\w+/.exec(incoming.url), { method: "POST" }, relay));
  }
  return { handler, paths };
}

/** Every provider's default is replaced by `upstream`, so that nothing can leave loopback. */
function record(upstream, options, command, { cwd = scratch(), env = {} } = {}) {
  const args = ["record", "--upstream", upstream, "--port", "0", ...options, "--", ...command];
  return Object.assign(coldbyte(args, { cwd, env: { ...ownEnvironment(), ...env } }), { cwd });
}

const script = (code, ...args) => [process.execPath, "--input-type=module", "-e", code, ...args];
const idle = () => serve((_, response) => response.end("{}"));

describe.skipIf(process.platform === "win32")("coldbyte record -- COMMAND", () => {
  test("records the Anthropic, OpenAI, Google and AI SDKs, and prints hints that run as they are", async () => {
    const { handler, paths } = await providers();
    const run = record(await serve(handler), ["--out", "my run's.jsonl"], [process.execPath, APP, "--ai-sdk"]);
    expect(await run.status, run.stderr).toBe(0);
    expect(run.stdout).toContain("5 requests");
    expect(paths).toEqual([
      "/v1/messages",
      "/v1/responses",
      "/v1beta/models/gemini-2.5-flash:generateContent",
      "/v1beta1/publishers/google/models/gemini-2.5-flash:generateContent",
      "/v1/messages",
    ]);
    const hints = run.stdout.match(/(?<=^ {2})node .*/gm);
    const [analysis] = await Promise.all(
      hints.map((hint) => promisify(execFile)("sh", ["-c", hint], { cwd: run.cwd })),
    );
    expect([analysis.stdout, readdirSync(run.cwd)]).toEqual([
      expect.stringContaining("5 requests"),
      ["my run's.jsonl", "report.html"],
    ]);
  });

  test.skipIf(!hasOpenssl())("a base URL that is set, in the environment or in .env, is the upstream", async () => {
    const { handler, paths } = await providers();
    const { url, trust } = await serveSecurely(handler);
    const cwd = scratch();
    writeFileSync(join(cwd, ".env"), `OPENAI_BASE_URL="${url}/from-file/v1"\nANTHROPIC_BASE_URL=${url}/hidden\n`);
    const env = {
      NODE_EXTRA_CA_CERTS: trust,
      ANTHROPIC_BASE_URL: `${url}/claude/`,
      GOOGLE_GEMINI_BASE_URL: url,
      GOOGLE_VERTEX_BASE_URL: `${url}/vertex`,
    };
    const run = record(await idle(), ["--out", "run.jsonl"], [process.execPath, APP], { cwd, env });
    expect(await run.status, run.stderr).toBe(0);
    expect(paths.map((path) => path.split("/")[1])).toEqual(["claude", "from-file", "v1beta", "vertex"]);
    expect((await readExchanges(join(cwd, "run.jsonl"))).map((exchange) => exchange.url)).toEqual(
      paths.map((path) => url + path),
    );
  });

  test("exits with the command's status if that failed, and else with the gates'", async () => {
    const [healthy, faulty] = [scenario().turns(2), scenario().turn()];
    faulty.chat.tools.reverse();
    const sessions = { healthy: healthy.entries, faulty: faulty.turn().entries, silent: [] };
    const send = `for (const [i, body] of JSON.parse(process.env.BODIES).entries())
        await fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages?" + i, { method: "POST", body }).then((r) => r.text());
      process.exit(Number(process.argv[1]));`;
    const outcomes = [
      ["healthy", 0],
      ["faulty", 0],
      ["faulty", 7],
      ["silent", 0],
    ].map(async ([name, status]) => {
      const entries = sessions[name];
      const upstream = await serve(({ url }, response) =>
        response.end(entries[url.split("?")[1]].response.content.text),
      );
      const env = { BODIES: JSON.stringify(entries.map(({ request }) => request.postData.text)) };
      const run = record(upstream, ["--fail-on", "any"], script(send, String(status)), { env });
      return [
        await run.status,
        /gate failed: --fail-on (\w+ [\w-]+)/.exec(run.stderr)?.[1],
        readdirSync(run.cwd).length,
      ];
    });
    expect(await Promise.all(outcomes)).toEqual([
      [0, undefined, 1],
      [1, "found tools-reordered", 1],
      [7, "found tools-reordered", 1],
      [1, "has nothing", 0],
    ]);
  });

  test("passes on standard input and its arguments as they are, and keeps the command off the proxy", async () => {
    const upstream = await idle();
    const echo = "console.log(process.argv.slice(1), process.env.NO_PROXY); process.stdin.pipe(process.stdout)";
    const env = { HTTP_PROXY: upstream, NO_PROXY: "a.test" };
    const run = record(upstream, [], script(echo, "--", "--help", "a b", "$HOME"), { env });
    run.child.stdin.end("typed\n");
    expect(await run.status).toBe(0);
    expect(run.stdout).toMatch(/^\[ '--help', 'a b', '\$HOME' \] a.test,127.0.0.1\ntyped\n\nNo LLM call.*NAME=URL/);
  });

  test.each([
    ["SIGINT", "process.on('SIGINT', () => process.exit(5));", 5],
    ["SIGTERM", "", 143],
  ])("passes on %s, and still prints the analysis", async (signal, handler, status) => {
    const run = record(await idle(), [], script(`${handler} console.log("ready"); setInterval(() => {}, 1000)`));
    await until(() => run.stdout.includes("ready"));
    run.child.kill(signal);
    expect([await run.status, run.stdout]).toEqual([status, expect.stringContaining("No LLM call")]);
  });

  test("a command that does not exist gives 127, and a bad gate is refused before anything runs", async () => {
    const missing = record(await idle(), [], ["coldbyte-no-such-command"]);
    const refused = record(await idle(), ["--fail-on", "clock"], script("console.log('ran')"));
    expect([await missing.status, missing.stderr]).toEqual([127, expect.stringContaining("No such command")]);
    expect([await refused.status, refused.stdout, readdirSync(refused.cwd)]).toEqual([2, "", []]);
  });
});

// These only work out addresses. Nothing is sent.
describe("a command's upstreams", () => {
  const plan = (given, env) => upstreamsOfCommand(given.map(upstreamOf), env);
  const reached = (given, env, variable, path) => {
    const upstream = plan(given, env).find((one) => one.variable === variable);
    return upstream && Object.values(upstream.route(upstream.path + path)).join("");
  };
  const at = (location) => `/v1/projects/p/locations/${location}/x`;

  test.each([
    [[], {}, "ANTHROPIC_BASE_URL", "/v1/messages", "https://api.anthropic.com/v1/messages"],
    [[], {}, "ANTHROPIC_BASE_URL", "/messages?beta=true", "https://api.anthropic.com/v1/messages?beta=true"],
    [[], { OPENAI_BASE_URL: " " }, "OPENAI_BASE_URL", "/responses", "https://api.openai.com/v1/responses"],
    [[], {}, "GOOGLE_GEMINI_BASE_URL", "/v1/models", "https://generativelanguage.googleapis.com/v1/models"],
    [[], {}, "GOOGLE_VERTEX_BASE_URL", at("global"), `https://aiplatform.googleapis.com${at("global")}`],
    [[], {}, "GOOGLE_VERTEX_BASE_URL", at("us-east5"), `https://us-east5-aiplatform.googleapis.com${at("us-east5")}`],
    [[], {}, "GOOGLE_VERTEX_BASE_URL", at("eu"), `https://aiplatform.eu.rep.googleapis.com${at("eu")}`],
    [[], {}, "GOOGLE_VERTEX_BASE_URL", at("a.test#"), `https://aiplatform.googleapis.com${at("a.test#")}`],
    [[], { ANTHROPIC_BASE_URL: "https://a.test" }, "ANTHROPIC_BASE_URL", "/messages", "https://a.test/messages"],
    [[], { AZURE_OPENAI_ENDPOINT: "https://a.test/" }, "AZURE_OPENAI_ENDPOINT", "/openai", "https://a.test/openai"],
    [[], { AZURE_OPENAI_ENDPOINT: "https://a.test/" }, "OPENAI_BASE_URL", "", undefined],
    [["https://a.test/api/v1"], {}, "ANTHROPIC_BASE_URL", "/messages", "https://a.test/api/v1/messages"],
    [
      ["OPENAI_BASE_URL=https://a.test/v1"],
      { OPENAI_BASE_URL: "https://b.test" },
      "OPENAI_BASE_URL",
      "/x",
      "https://a.test/v1/x",
    ],
  ])("with %j and %j, %s and %s reach %s", (given, env, variable, path, url) => {
    expect(reached(given, env, variable, path)).toBe(url);
  });

  test("what is unclear is refused, and no credential is quoted", () => {
    expect(() => plan(["https://a.test", "https://b.test"], {})).toThrow("which variable");
    expect(() => plan([], { OPENAI_BASE_URL: "https://me:SECRET@a.test" })).toThrow(
      /^OPENAI_BASE_URL must(?!.*SECRET)/,
    );
  });
});

test.each([
  ["/usr/local/bin/coldbyte", "coldbyte"],
  ["/home/me/.npm/_npx/1a2b/node_modules/.bin/coldbyte", "npx coldbyte"],
  [builtPath("node", "cli.js"), `node ${join("dist", "node", "cli.js")}`],
])("started as %s, hints say %s", (script, command) => {
  expect(ownCommand(script).replaceAll('"', "")).toBe(command);
});

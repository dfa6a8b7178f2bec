import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect } from "vitest";
import { ensureBrowser } from "../../src/cli/browser/install.ts";
import { LOOPBACK_ONLY, NO_UNSEEN_WORK } from "../../src/cli/browser/launch.ts";
import { playDemo } from "../../src/cli/play-demo.ts";
import { coldbyte, scratch, serve, standIn } from "../recorder/support.ts";
import { until } from "../support/devtools.ts";
import { click, exportedReport, rowCount, textOf } from "../support/devtools-reading.ts";
import { SHOWN_TOKENS } from "./har-writers.ts";
import { test } from "./panel-support.ts";

async function inspectDemo({ app, tab }, api = "anthropic") {
  const demo = await standIn();
  await tab.page.goto(`${demo.url}/?api=${api}`);
  await until(() => tab.page.evaluate(`Symbol.for("coldbyte.read") in window`));
  return { app, demo, tab };
}

test.for(["anthropic", "chat", "responses"])(
  "on %s, a newcomer sees misses, switches the clock off and sees hits",
  async (api, { user }) => {
    const { app, tab } = await inspectDemo(user, api);
    const shown = [];
    for (const next of ["#clock", "#stream", null]) {
      await playDemo(tab.page);
      shown.push(...(await tab.page.evaluate(SHOWN_TOKENS)));
      if (next) await click(tab.page, next);
    }
    await expect.poll(() => rowCount(tab.panel)).toBe(27);

    const { requests, findings } = await exportedReport(app, tab.panel);
    const verdicts = requests.map(({ verdict }) => verdict);
    expect(verdicts.slice(0, 9)).toEqual(["first", ...Array(8).fill("miss")]);
    expect(verdicts.slice(10)).toEqual(Array(17).fill("hit"));
    expect(findings[0].cause).toBe("volatile-value");
    expect(
      requests.map(({ usage }) => ({ input: usage.uncached + usage.write + usage.read, read: usage.read })),
    ).toEqual(shown);
  },
);

test("the page says that it is a stand-in, answers a free question, is accessible, and says when its server has gone", async ({
  user,
}) => {
  const { demo, tab } = await inspectDemo(user);
  const { page } = tab;
  const ask = async (question) => {
    await page.locator("#question").fill(question);
    await click(page, "#send");
  };
  await ask("<b>你好</b>");
  await page.waitForSelector("main[data-status=done]");
  expect(await textOf(page, "header")).toContain("stand-in");
  expect(await textOf(page, ".lines")).toMatch(/^<b>你好<\/b>I am a stand-in/);

  await page.addScriptTag({ path: createRequire(import.meta.url).resolve("axe-core") });
  await playDemo(page);
  for (const value of ["light", "dark"]) {
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
    expect(await page.evaluate("axe.run().then(({ violations }) => violations.map(({ id }) => id))")).toEqual([]);
  }

  await demo.close();
  await ask("Anyone there?");
  await expect.poll(() => textOf(page, ".next")).toContain("The call failed");
});

test("the panel works after the page has been down", async ({ user }) => {
  const demo = await standIn();
  const down = await serve(({ socket }) => socket.destroy());
  const { page, panel } = user.tab;
  await expect(page.goto(down)).rejects.toThrow("net::");
  await page.goto(demo.url);
  await playDemo(page);
  await expect.poll(() => rowCount(panel)).toBe(9);
});

test.skipIf(process.platform === "win32")(
  "open URL loads it, keeps its profile to itself and ends on Ctrl+C",
  async () => {
    const folder = scratch();
    const windowless = join(folder, "browser");
    const command = [ensureBrowser(), "--headless", ...LOOPBACK_ONLY, ...NO_UNSEEN_WORK]
      .map((word) => `'${word}'`)
      .join(" ");
    writeFileSync(windowless, `#!/bin/sh\nunset DISPLAY\nexec ${command} "$@"`, { mode: 0o755 });
    const visits = [];
    const url = await serve((request, response) => response.end(String(visits.push(request.url))));
    const env = { ...process.env, DISPLAY: "unused", COLDBYTE_BROWSER: windowless };
    const open = () => coldbyte(["open", `${url}/chat`, "--profile", join(folder, "profile")], { env });

    const first = open();
    await expect.poll(() => visits).toContain("/chat");
    const second = open();
    expect([await second.status, second.stderr]).toEqual([2, expect.stringContaining("already open")]);
    first.child.kill("SIGINT");
    expect([await first.status, first.stderr]).toEqual([0, ""]);
  },
);

import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { exportedReport, exportFile, importFile, textOf } from "../support/devtools-reading.ts";
import { agentEntries } from "../ui/captures.ts";
import { test, violations } from "./panel-support.ts";

test("a report is previewed and saved by keyboard, and the switch takes the prompt text out of both", async ({
  user,
}) => {
  await user.import(agentEntries());
  await user.focus("#export");
  await user.press("Enter");
  await user.isAt("[data-format=html]");
  await user.press("ArrowDown", "Enter");
  await user.sees(".preview").toContain("10:01:12");
  expect(await textOf(user.panel, ".preview")).not.toContain("Current time");
  await user.isAt("#excerpts");
  await user.press("Tab", "Space");
  await user.sees(".preview").toContain("Current time");
  await user.press("Shift+Tab");
  await user.press("Space");
  await user.sees(".preview").toMatch(/^(?!.*10:01:12).*Clock in system prompt/s);
  const previewed = await textOf(user.panel, ".preview .line");
  const { name, text } = await user.app.download(() => user.press("Enter"));
  expect({ name, text }).toEqual({ name: "coldbyte-run.md", text: previewed });
  await user.isAt("#export");

  await user.press("Enter");
  await user.isAt("[data-format=html]");
  await user.press("Escape");
  await user.isAt("#export");
  expect((await exportFile(user.app, user.panel, "csv")).text.trim().split("\n")).toHaveLength(8);
});

test("the HTML report opens from disk, fetches nothing, passes axe in both themes and prints in light", async ({
  user,
}) => {
  await user.import(agentEntries());
  const { path } = await exportFile(user.app, user.panel, "html");
  const page = await user.app.browser.newPage();
  const fetched = [];
  const network = await page.createCDPSession();
  await network.send("Network.enable");
  network.on("Network.requestWillBeSent", ({ request }) => fetched.push(request.url));
  await page.goto(pathToFileURL(path).href);

  expect(await textOf(page, ".plan h2")).toMatch(/^With 2 changes, this session costs ≈.*\nWith 1 safe change/);
  expect(await textOf(page, ".finding mark")).toContain("10:01:12");
  expect(await page.$$(".requests .bar")).toHaveLength(7);
  for (const value of ["light", "dark"]) {
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
    expect(await violations(page)).toEqual([]);
  }
  await page.emulateMediaType("print");
  expect(await page.$eval("body", (body) => getComputedStyle(body).backgroundColor)).toBe("rgb(255, 255, 255)");
  expect(fetched).toEqual([pathToFileURL(path).href]);
  expect(
    await page.evaluate(() =>
      fetch("data:,x").then(
        () => "fetched",
        () => "refused",
      ),
    ),
  ).toBe("refused");
});

test("Save session says that it holds whole prompts, and importing it gives the same analysis", async ({ user }) => {
  await user.import(agentEntries());
  const report = await exportedReport(user.app, user.panel);
  await user.click("#export", "[data-format=har]");
  await user.sees("dialog").toContain("whole prompts and answers");
  const { path, name } = await user.app.download(() => user.click("#save"));
  await importFile(user.panel, path);
  await user.sees("#session").toBe(name);
  await user.sees(".status").toMatch(/^7 requests/);
  expect(await exportedReport(user.app, user.panel)).toEqual(report);
});

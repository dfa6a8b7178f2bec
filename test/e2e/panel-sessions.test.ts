import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { dumpDatabase } from "../support/database.ts";
import {
  click,
  exportedReport,
  exportFile,
  importFile,
  openSession,
  rowCount,
  sessionNames,
  textOf,
} from "../support/devtools-reading.ts";
import { call, messagesBody } from "../support/stub-api.ts";
import { agentEntries, callEntry, harOf, prose } from "../ui/captures.ts";
import { button, row, tab, test } from "./panel-support.ts";

test("an empty panel says why, and pausing, reloading and clearing lose nothing", async ({ user }) => {
  const { page } = user.tab;
  const ask = (question) => call(page, messagesBody(question));
  await user.sees(".empty").toMatch(/Waiting for LLM calls.*coldbyte record/);
  await page.evaluate(() => fetch("/other").then((response) => response.text()));
  await user.sees(".empty").toMatch(/1 request seen, none to an LLM API.*coldbyte record/);
  await user.click("#record");
  await user.sees(".empty").toContain("Recording is paused");
  await user.press("Control+e");
  await user.sees(".empty").not.toContain("paused");

  await ask("First");
  await user.seesRows().toEqual(["1"]);
  await user.click("#record");
  await user.sees(".notice").toContain("Recording is paused");
  await user.click(button("Resume"));
  await page.reload();
  await ask("Second");
  await user.seesRows().toEqual(["1", "2"]);

  await user.focus("[role=grid]");
  await user.press("Control+l");
  await user.seesRows().toEqual([]);
  await ask("Third");
  await user.seesRows().toEqual(["1"]);
  await user.click(tab("sessions"));
  await user.seesEach(".sessions td:nth-child(3)").toEqual(["1", "2"]);
  await user.click(".sessions tr:nth-child(2) .session-name");
  await user.seesRows().toEqual(["1", "2"]);
  await user.click(button("Back to live"));
  await user.seesRows().toEqual(["1"]);
});

test("sessions are listed with tallies and size, compared, renamed and deleted", async ({ user }) => {
  await user.import(agentEntries(), "before.har");
  await user.import(agentEntries({ faults: false, start: 600 }), "after.har");
  await user.click(tab("sessions"));
  await user.sees(".sessions").toMatch(/before\.har.*747%\$0\.048\$0\.022\d+\.\d kB/);

  await user.click("[aria-label='Compare before.har']", "[aria-label='Compare after.har']");
  await user.sees(".comparison h2").toBe("before.har → after.har");
  await user
    .sees(".measures")
    .toMatch(/Hit rate47%78%\+31\.3 points, better.*Cost per request\$0\.0069\$0\.0037.*better/);
  await user.sees(".finding-changes").toMatch(/Clock in system prompt≈ \$0\.0097Gone/);
  await user.click(button("Swap"));
  await user.sees(".finding-changes").toMatch(/Clock in system prompt≈ \$0\.0097New/);

  await user.focus("[aria-label='Rename after.har']");
  await user.press("Enter");
  await user.isAt("dialog input");
  await user.tab.devtools.keyboard.type("<b>修好了</b>\n");
  await user.sees("#session").toBe("<b>修好了</b>");
  await user.isAt(".rename");

  await user.click("[aria-label='Delete before.har']", button("Cancel"), "[aria-label='Delete before.har']", "#delete");
  await user.seesEach(".session-name").toEqual(["<b>修好了</b>"]);
  await call(user.tab.page, messagesBody("Live"));
  await user.sees(".sessions").toContain("live");
  await user.click("#delete-all", "#delete");
  await user.sees(".notice").toContain("Kept 1 session still being recorded");
  await user.seesEach(".sessions .tag").toEqual(["live"]);
  await user.sees(".status").toMatch(/^1 request/);
});

test("a dropped file is imported, and a bad one gets a notice and harms nothing", async ({ user }) => {
  await user.panel.evaluate((har) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([har], "dropped.har"));
    document
      .querySelector("main")
      .dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, harOf(agentEntries()));
  await user.sees(".status").toMatch(/^7 requests/);

  const path = join(user.app.folder, "notes.har");
  await writeFile(path, "Not a capture");
  await importFile(user.panel, path);
  await user.sees(".notice.error").toContain("Could not import notes.har: This is not a HAR file");
  await user.click(".notice.error .close");
  await user.seesEach(".notice.error").toEqual([]);
  await user.sees("#session").toBe("dropped.har");

  await importFile(user.panel, path);
  await user.sees(".notice.error").toContain("notes.har");
  await user.import(agentEntries());
  await user.seesEach(".notice.error").toEqual([]);
});

test("a long import shows progress, and cancelling it stores nothing", async ({ user }) => {
  const long = Array.from({ length: 400 }, (_, index) =>
    callEntry(index, { system: prose(index, 1500), turns: ["Hi"] }),
  );
  // Pressed from inside the panel, so that no delay in the test lets the import finish first.
  const cancelled = user.panel.evaluate(
    () =>
      new Promise((resolve) => {
        const observer = new MutationObserver(() => {
          const share = document.querySelector("progress")?.value;
          if (!share) return;
          observer.disconnect();
          document.querySelector(".notice:has(progress) button").click();
          resolve(share);
        });
        observer.observe(document.body, { subtree: true, childList: true, attributes: true });
      }),
  );
  await importFile(user.panel, await user.writeHar(long));
  expect(await cancelled).toBeLessThan(1);
  await user.seesEach("progress").toEqual([]);
  await user.click(tab("sessions"));
  await user.sees(".empty").toContain("No stored sessions");
});

test("the extension's own page opens stored sessions and imports, with nothing to record", async ({ user }) => {
  await user.import(agentEntries());
  const page = await user.app.openPage();
  await expect.poll(() => textOf(page, ".empty")).toContain("Import a capture");
  expect(await page.$("#record")).toBeNull();
  await openSession(page, "run.har");
  await click(page, row(3));
  await expect.poll(() => textOf(page, ".first-change")).toContain("/system/0/text");
  await importFile(page, await user.writeHar(agentEntries().slice(0, 2), "short.har"));
  await expect.poll(() => rowCount(page)).toBe(2);
});

test("a damaged HAR's notices make one banner, stay with their session alone, and are in its report and its saved file", async ({
  user,
}) => {
  const importText = async (name, content) => {
    await writeFile(join(user.app.folder, name), content);
    await importFile(user.panel, join(user.app.folder, name));
  };
  await importText("none.har", '{"log":{"entries":[]}}');
  await user.sees(".notice").toContain("no call");

  const whole = harOf([...Array(60).fill({ request: 1 }), ...agentEntries().slice(0, 3)]);
  await importText("cut.har", whole.slice(0, -200));
  await expect.poll(() => rowCount(user.panel)).toBe(2);
  await user
    .seesEach(".notice:not(.info)")
    .toEqual([expect.stringMatching(/^The file is cut off.*59 more were skipped/)]);
  await user.import(agentEntries());
  await user.seesEach(".notice:not(.info)").toEqual([]);

  const later = await user.app.openPage();
  await expect.poll(async () => (await sessionNames(later)).sort()).toEqual(["cut.har", "run.har"]);
  await openSession(later, "cut.har");
  await expect.poll(() => textOf(later, ".losses")).toContain("cut off");
  const { notices } = await exportedReport(user.app, later);
  expect(notices).toEqual([expect.stringContaining("skipped"), expect.stringContaining("cut off")]);
  expect(JSON.parse((await exportFile(user.app, later, "har")).text).log.entries[0]._notices).toEqual(notices);
});

test("prices saved in two windows are both kept", async ({ user }) => {
  await user.import(agentEntries());
  const other = await user.app.openPage();
  await openSession(other, "run.har");
  await expect.poll(() => rowCount(other)).toBe(7);
  const views = [user.panel, other];
  for (const [index, view] of views.entries()) {
    await click(view, "#prices");
    for (const field of ["input", "output"]) await view.locator(`[name=${field}-${index}]`).fill(String(index + 1));
  }
  for (const view of views) {
    await click(view, "#save");
    await view.waitForSelector("dialog", { hidden: true });
  }
  expect((await dumpDatabase(other)).prices).toEqual({
    "claude-sonnet-4-6": { input: 1, output: 1 },
    "claude-haiku-4-5": { input: 2, output: 2 },
  });
});

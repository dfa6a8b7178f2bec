import { expect } from "vitest";
import { playDemo } from "../../src/cli/play-demo.ts";
import { prompt, recordCommand, send, standIn } from "../recorder/support.ts";
import { storedSessions } from "../support/database.ts";
import { click, exportedReport, importFile, removeAllSessions, rowCount, textOf } from "../support/devtools-reading.ts";
import { test } from "./panel-support.ts";

async function serverSideDemo() {
  const demo = await standIn();
  const recorder = await recordCommand(demo.url);
  demo.useRecorder(recorder);
  return { recorder, url: `${demo.url}/?api=server&faults=clock` };
}

async function inspect({ app, tab: { page, panel } }, url) {
  await page.goto(url);
  async function connect(address) {
    await panel.locator("#recorder-address").fill(address);
    await (await panel.$("#recorder-address")).press("Enter");
  }
  return { app, page, panel, connect };
}

test("a clock that only the server sees is found in the panel, and no call is counted twice", async ({ user }) => {
  const { recorder, url } = await serverSideDemo();
  const { app, page, panel, connect } = await inspect(user, url);

  await playDemo(page);
  await expect.poll(() => rowCount(panel)).toBe(5);
  const partial = await exportedReport(app, panel);
  expect(partial.requests.every(({ caveats }) => caveats.includes("partial"))).toBe(true);
  expect(partial.findings).toEqual([]);

  await click(panel, "#recorder");
  await connect(await textOf(page, "#feed"));
  await expect.poll(() => rowCount(panel)).toBe(9);
  await playDemo(page);
  await expect.poll(async () => (await exportedReport(app, panel)).relayed).toBe(10);
  const report = await exportedReport(app, panel);
  expect(report.requests.map(({ source }) => source)).toEqual(Array(18).fill("server"));
  expect(report.findings[0]).toMatchObject({ cause: "volatile-value", example: { pointer: "/system/0/text" } });
  await click(panel, ".requests [role=row][data-verdict=miss]");
  await expect.poll(() => textOf(panel, ".details")).toContain("The current time is");

  recorder.child.kill();
  await expect.poll(() => textOf(panel, ".banners")).toContain("The recorder has stopped");

  await importFile(panel, recorder.out);
  await expect.poll(() => exportedReport(app, panel)).toMatchObject({ relayed: 0, totals: report.totals });
});

test("the panel explains a stale address, and a page can neither call the recorder nor read its feed", async ({
  user,
}) => {
  const { recorder, url } = await serverSideDemo();
  const { page, panel, connect } = await inspect(user, url);
  await click(panel, "#recorder");
  await connect(`${recorder.url}/_coldbyte/stale`);
  await expect.poll(() => textOf(panel)).toContain("prints a new one");

  await expect(page.evaluate((feed) => fetch(feed).then(({ status }) => status), recorder.feed)).rejects.toThrow(
    "Failed to fetch",
  );
  await page.evaluate(
    (to, body) => fetch(to, { method: "POST", mode: "no-cors", body }),
    `${recorder.url}/v1/messages`,
    prompt(),
  );
  recorder.child.kill();
  await recorder.status;
  expect(recorder.stdout).toContain("No LLM call passed through");
});

async function connectIn(view, { feed }) {
  await click(view, "#recorder");
  await view.locator("#recorder-address").fill(feed);
  await (await view.$("#recorder-address")).press("Enter");
}

const storedBodies = async (view) =>
  (await storedSessions(view)).map(({ exchanges }) => exchanges.map(({ body }) => body));

test("the extension's page keeps its session and recorder over a reload, and stores no call twice", async ({
  user,
}) => {
  const recorder = await recordCommand(new URL(user.api.url).origin);
  const view = await user.app.openPage();
  const bodies = ["one", "two", "three"].map((text) => prompt(text.repeat(2000)));

  await send(recorder.url, { body: bodies[0] });
  await connectIn(view, recorder);
  await expect.poll(() => rowCount(view)).toBe(1);
  for (const selector of ["#recorder", "#disconnect"]) await click(view, selector);
  await send(recorder.url, { body: bodies[1] });
  await connectIn(view, recorder);
  await expect.poll(() => rowCount(view)).toBe(2);

  await view.reload();
  await send(recorder.url, { body: bodies[2] });
  await expect.poll(() => rowCount(view)).toBe(3);
  expect(await storedBodies(view)).toEqual([bodies]);

  await importFile(view, recorder.out);
  await expect.poll(() => textOf(view, "#session")).toBe("session.jsonl");
  await view.reload();
  await expect.poll(() => textOf(view, "#session")).toBe("session.jsonl");

  recorder.child.kill();
  await expect.poll(() => textOf(view, ".banners")).toContain("The recorder has stopped");
  await removeAllSessions(view);
  await expect.poll(() => storedBodies(view)).toEqual([]);
  expect(await textOf(view, ".banners")).not.toContain("still being recorded");
});

test("a later DevTools window on the same site connects by itself, and takes only what is new", async ({ user }) => {
  const recorder = await recordCommand(new URL(user.api.url).origin);
  await connectIn(user.panel, recorder);
  await send(recorder.url, { body: prompt("first") });
  await user.seesRows().toEqual(["1"]);

  const later = await user.app.inspect(user.api.url);
  await send(recorder.url, { body: prompt("second") });
  await expect.poll(() => rowCount(later.panel)).toBe(1);
  await expect.poll(() => storedBodies(later.panel)).toEqual([[prompt("first"), prompt("second")], [prompt("second")]]);
});

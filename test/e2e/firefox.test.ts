import { describe, expect, onTestFinished, test } from "vitest";
import { startDemo } from "../../src/demo/server.ts";
import { firefoxPath, inspectInFirefox } from "../support/firefox.ts";
import { messagesBody, startStubApi, USAGE } from "../support/stub-api.ts";

if (!firefoxPath) console.warn("Firefox was not found, so its tests are skipped. Install it, or set COLDBYTE_FIREFOX.");

async function inspect(start, preferences = {}) {
  const server = await start();
  onTestFinished(() => server.close());
  const firefox = await inspectInFirefox(server.url, preferences);
  onTestFinished(firefox.close);
  return firefox;
}

const textOf = (firefox, selector) => firefox.inPanel(`document.querySelector("${selector}")?.textContent ?? ""`);

async function exportedReport(firefox) {
  for (const selector of ["#export", "[data-format=json]", "#save:enabled"]) await firefox.click(selector);
  return JSON.parse(await firefox.downloaded(".json"));
}

/** A request and a response of 2 MB each, then a small call. The tab is opened last, so only DevTools sees them. */
async function callsPastOneMebibyte(firefox) {
  await firefox.inPage("await window.call(arguments[0])", messagesBody("long ".repeat(400_000)));
  await firefox.inPage(
    `await window.call(arguments[0], { path: "/v1/messages?pad=2000000" })`,
    messagesBody("talk", { stream: true }),
  );
  await firefox.inPage("await window.call(arguments[0])", messagesBody("short"));
  await firefox.show();
  await expect.poll(() => textOf(firefox, ".status")).toContain("3 requests");
  return (await exportedReport(firefox)).requests;
}

describe.skipIf(!firefoxPath)("Firefox", () => {
  test("calls made before the tab is clicked show with their changed byte, in DevTools' theme, and no cancelled stream is lost", async () => {
    const firefox = await inspect(startDemo);
    await firefox.inPage(`document.querySelector("#run").click()`);
    await expect.poll(() => firefox.inPage(`return document.querySelector("main").dataset.status`)).toBe("done");
    const reads = await firefox.inPage(
      `return [...document.querySelectorAll("[data-read]")].map((one) => Number(one.dataset.read))`,
    );

    await firefox.show();
    await expect.poll(() => textOf(firefox, ".status")).toContain(`${reads.length} requests`);
    const { requests } = await exportedReport(firefox);
    expect(requests.map(({ usage }) => usage.read)).toEqual(reads);
    const miss = requests.find(({ verdict }) => verdict === "miss");
    expect(miss.causes[0].id).toBe("volatile-value");
    await firefox.click(`.requests [data-id="${miss.id}"]`);
    await expect.poll(() => textOf(firefox, ".first-change")).toContain(miss.change.byte.toLocaleString("en"));

    await firefox.setPreference("devtools.theme", "dark");
    await expect.poll(() => firefox.inPanel("document.documentElement.dataset.theme")).toBe("dark");

    // openai 7 cancels a chat stream after its last event, and Firefox's own export now and then leaves such a call out.
    await firefox.click("#clear");
    await expect.poll(() => textOf(firefox, ".status")).toBe("");
    await firefox.inPage(`const select = document.querySelector("#api");
      select.value = "chat";
      select.dispatchEvent(new Event("change"));
      document.querySelector("#run").click();`);
    await expect.poll(() => textOf(firefox, ".status")).toMatch(/^9 requests8 misses(?!.*without)/);
  });

  test("bodies cut at 1 MiB are marked incomplete, and the panel names the preferences", async () => {
    const firefox = await inspect(startStubApi);
    const [longRequest, longResponse, short] = await callsPastOneMebibyte(firefox);
    expect(longRequest).toMatchObject({ caveats: ["request-cut"], usage: USAGE, change: null });
    expect(longResponse.caveats).toContain("response-cut");
    expect(short).toMatchObject({ caveats: [], usage: USAGE });
    expect(await textOf(firefox, ".losses")).toMatch(/1 call: Only the start of the request/);
    await firefox.click(`.requests [data-id="${longRequest.id}"]`);
    await expect.poll(() => textOf(firefox, ".details")).toMatch(/requestBodyLimit.*responseBodyLimit/);
  });

  test("those preferences lift the limit", async () => {
    const lifted = { "devtools.netmonitor.requestBodyLimit": 0, "devtools.netmonitor.responseBodyLimit": 0 };
    const requests = await callsPastOneMebibyte(await inspect(startStubApi, lifted));
    expect(requests).toMatchObject(Array(3).fill({ caveats: [], usage: USAGE }));
  });
});

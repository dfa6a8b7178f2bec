import type { Frame, Page } from "puppeteer-core";
import type { App } from "./devtools.ts";
import { until } from "./until.ts";

type View = Frame | Page;

/** How many rows the table has, on screen or not. */
export const rowCount = (view: View) =>
  view.evaluate(
    () => Number(document.querySelector(".requests[aria-rowcount], .requests [aria-rowcount]")?.ariaRowCount ?? 1) - 1,
  );

export const textOf = (view: View, selector = "body") =>
  view.$$eval(selector, (elements) => elements.map((element) => element.textContent).join("\n"));

/** A real click. Puppeteer's locators would wait several frames for each. */
export async function click(view: View, selector: string) {
  const { mouse } = "page" in view ? view.page() : view;
  await until(async () => {
    const element = await view.$(selector);
    await element.hover();
    // Until the browser has drawn the panel's frame, it sends the mouse to DevTools instead.
    if (!(await element.evaluate(aim))) return false;
    await Promise.all([mouse.down(), mouse.up()]);
    return view.evaluate("window.clickLanded");
  });
}

/** If the element moves away before the click, nothing else gets it. */
function aim(element: Element) {
  if (!element.matches(":hover:not(:disabled)")) return false;
  window.clickLanded = false;
  addEventListener(
    "click",
    (event) => {
      window.clickLanded = element.contains(event.target);
      if (window.clickLanded) return;
      event.stopPropagation();
      event.preventDefault();
    },
    { capture: true, once: true },
  );
  return true;
}

export function exportFile(app: App, view: View, format: string) {
  return app.download(async () => {
    for (const selector of ["#export", `[data-format=${format}]`, "#save"]) await click(view, selector);
  });
}

export const exportedReport = async (app: App, view: View) => JSON.parse((await exportFile(app, view, "json")).text);

export async function sessionNames(view: View) {
  await click(view, "[data-tab=sessions]");
  return view.$$eval(".sessions .session-name", (names) => names.map((name) => name.textContent));
}

export async function openSession(view: View, name: string) {
  await click(view, "[data-tab=sessions]");
  await click(view, `.sessions .session-name::-p-text(${JSON.stringify(name)})`);
}

export async function importFile(view: View, path: string) {
  await (await view.waitForSelector("#import-file")).uploadFile(path);
}

/** Gives a function that tells how many responses extensions have asked DevTools for since now. */
export async function spyOnResponses(devtools: Page) {
  await devtools.evaluate(`(async () => {
    const { prototype } = (await import("./core/sdk/sdk.js")).NetworkRequest.NetworkRequest;
    const original = (window.requestContentData ??= prototype.requestContentData);
    window.responsesFetched = 0;
    prototype.requestContentData = function () {
      responsesFetched++;
      return original.call(this);
    };
  })()`);
  return () => devtools.evaluate("responsesFetched");
}

export async function removeAllSessions(view: View) {
  for (const selector of ["[data-tab=sessions]", "#delete-all", "#delete"]) await click(view, selector);
}

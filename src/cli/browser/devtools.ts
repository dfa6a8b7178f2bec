import type { Frame, Page } from "puppeteer-core";

const PATIENCE = { timeout: 60_000, polling: 50 };

// DevTools has no protocol for choosing a tab, so these reach into its own modules.
// They are strings so that no bundler rewrites their imports.
const INSPECTOR = `(await import("./ui/legacy/legacy.js")).InspectorView.InspectorView.maybeGetInspectorViewInstance()`;
const TAB_ID = `${INSPECTOR}?.tabbedPane.tabIds().find((id) => id.endsWith("LLM"))`;

/** Opens DevTools on a page, and resolves once the extension is capturing. */
export async function openDevTools(page: Page): Promise<Page> {
  const devtools = await page.openDevTools();
  // Its modules throw until DevTools has started. If they never stop, the wait fails.
  await devtools.waitForFunction(`(async () => ${TAB_ID})().catch(() => false)`, PATIENCE);
  return devtools;
}

/** Selects the LLM tab, and gives its frame once it has drawn. */
export async function showPanel(devtools: Page): Promise<Frame> {
  await devtools.evaluate(`(async () => ${INSPECTOR}.showPanel(${TAB_ID}))()`);
  const panel = await devtools.waitForFrame((frame) => /^chrome-extension:.*\/panel\.html/.test(frame.url()), PATIENCE);
  await panel.waitForFunction(`document.querySelector("#root > *")`, PATIENCE);
  return panel;
}

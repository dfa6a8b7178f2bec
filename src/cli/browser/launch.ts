import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import puppeteer, { type Browser, type LaunchOptions } from "puppeteer-core";
import { InputError } from "../../capture/input-error.ts";
import { ensureBrowser, isRoot } from "./install.ts";

export interface BrowserOptions extends LaunchOptions {
  /** The built extension's folder. */
  extension: string;
  /** Lets the browser reach nothing but loopback. */
  offline?: boolean;
}

const NO_BACKGROUND_TRAFFIC = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-domain-reliability",
  "--disable-features=AutofillServerCommunication,NetworkTimeServiceQuerying",
  "--disable-sync",
  // No switch turns these two off, so they are given nowhere to go.
  "--component-updater=url-source=data:",
  '--gaia-config-contents={"urls":{"list_accounts_url":{"url":"data:,"}}}',
  "--no-default-browser-check",
  "--no-pings",
];
/** With no window, drawing the address bar's pages and emulating a GPU take most of the browser's time. */
export const NO_UNSEEN_WORK = [
  "--disable-gpu",
  "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI",
];
export const LOOPBACK_ONLY = [
  "--disable-quic",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

/** Starts a browser with the extension loaded. Sessions last as long as `userDataDir` does. */
export async function launchBrowser({
  extension,
  offline = true,
  args = [],
  executablePath = ensureBrowser(),
  ...options
}: BrowserOptions): Promise<{ browser: Browser; extensionId: string }> {
  const launching = puppeteer.launch({
    executablePath,
    // Branded Chrome ignores --load-extension, and loads extensions only over a pipe.
    pipe: true,
    enableExtensions: true,
    defaultViewport: null,
    networkEnabled: false,
    args: [
      options.headless === false ? "--start-maximized" : "--window-size=1440,900",
      ...NO_BACKGROUND_TRAFFIC,
      ...(options.headless === false ? [] : NO_UNSEEN_WORK),
      ...(offline ? LOOPBACK_ONLY : []),
      ...(isRoot() ? ["--no-sandbox"] : []),
      ...args,
    ],
    ...options,
  });
  const browser = await launching.catch((cause: Error) => {
    const busy = options.userDataDir ? ` If it is already open on ${options.userDataDir}, close it first.` : "";
    throw new InputError(`${executablePath} did not start (${cause.message.split("\n")[0]}).${busy}`, { cause });
  });
  try {
    return { browser, extensionId: await loadExtension(browser, extension, options.userDataDir) };
  } catch (error) {
    await browser.close();
    throw new InputError(`${executablePath} did not load the extension: ${(error as Error).message}`, { cause: error });
  }
}

/** Loads the extension, or loads it anew, and gives its id. */
export async function loadExtension(browser: Browser, extension: string, profile?: string): Promise<string> {
  return browser.installExtension(profile ? await copyIntoProfile(extension, profile) : extension);
}

/** An unpacked extension's id, and so its storage, follows its path. This path outlives any one install of ours. */
async function copyIntoProfile(extension: string, profile: string): Promise<string> {
  const copy = join(profile, "coldbyte-extension");
  await rm(copy, { recursive: true, force: true });
  await cp(extension, copy, { recursive: true });
  return copy;
}

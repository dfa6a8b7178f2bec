import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { until } from "./until.ts";

const BUILT = fileURLToPath(new URL("../../dist/firefox", import.meta.url));

export const firefoxPath = [
  process.env.COLDBYTE_FIREFOX,
  "firefox-esr",
  "firefox",
  "/Applications/Firefox.app/Contents/MacOS/firefox",
].find((path) => path && spawnSync(path, ["--version"]).status === 0);

// Scripts for the browser's own window. No driver can reach a DevTools panel, so these use Firefox's internals.
const TOOLBOX = `const { require } = ChromeUtils.importESModule("resource://devtools/shared/loader/Loader.sys.mjs");
const { gDevTools } = require("devtools/client/framework/devtools");
const toolbox = gDevTools.getToolboxForTab(gBrowser.selectedTab);
const tool = toolbox?.getAdditionalTools().find(({ label }) => label === "LLM");`;
const PANEL = `const view = [...WebExtensionPolicy.getByID("@coldbyte").extension.views].find(({ viewType }) => viewType === "devtools_panel");
const panel = view.xulBrowser.browsingContext.currentWindowGlobal.getActor("MarionetteCommands");`;

/** Starts headless Firefox on a new profile with the built extension, and opens the address with DevTools. */
export async function inspectInFirefox(url: string, preferences = {}) {
  const folder = await mkdtemp(join(tmpdir(), "coldbyte-test-"));
  const [profile, downloads, extension] = ["profile", "downloads", "extension"].map((name) => join(folder, name));
  await Promise.all([mkdir(profile), mkdir(downloads), cp(BUILT, extension, { recursive: true })]);
  const settings = {
    "marionette.port": 0,
    "network.dns.disabled": true,
    "browser.download.folderList": 2,
    "browser.download.dir": downloads,
    "browser.download.alwaysOpenPanel": false,
    "devtools.toolbox.footer.height": 560,
    ...preferences,
  };
  const lines = Object.entries(settings).map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});`);
  await writeFile(join(profile, "user.js"), lines.join("\n"));

  const args = ["--headless", "--marionette", "--remote-allow-system-access", "--no-remote", "--profile", profile];
  const child = spawn(firefoxPath, args, { stdio: "ignore" });
  const exited = once(child, "exit");
  async function close() {
    child.kill();
    await exited;
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }

  try {
    const send = await marionette(Number(await until(() => readFile(join(profile, "MarionetteActivePort"), "utf8"))));
    async function run(context: "chrome" | "content", script: string, ...args: unknown[]) {
      await send("Marionette:SetContext", { value: context });
      const wrapped = `return (async () => { ${script} })()`;
      return (await send("WebDriver:ExecuteScript", { script: wrapped, args, sandbox: null })).value;
    }
    await send("WebDriver:NewSession", {});
    await send("Addon:Install", { path: extension, temporary: true });
    await send("WebDriver:Navigate", { url });
    await run("chrome", `${TOOLBOX} await gDevTools.showToolboxForTab(gBrowser.selectedTab, { toolId: "inspector" });`);
    await until(() => run("chrome", `${TOOLBOX} return Boolean(tool);`));

    const inPanel = (expression: string) =>
      run(
        "chrome",
        `${PANEL} return panel.executeScript(arguments[0], [], { timeout: 25000 });`,
        `return ${expression}`,
      );
    return {
      close,
      inPanel,
      inToolbox: (script: string, ...args: unknown[]) => run("chrome", `${TOOLBOX} ${script}`, ...args),
      inPage: (script: string, ...args: unknown[]) => run("content", script, ...args),
      async show() {
        await run("chrome", `${TOOLBOX} await toolbox.selectTool(tool.id);`);
        await until(() => inPanel(`Boolean(document.querySelector("#root > *"))`));
      },
      click: (selector: string) =>
        until(() =>
          run(
            "chrome",
            `${PANEL} await panel.clickElement(await panel.findElement("css selector", arguments[0], {}), { toJSON: () => ({}) });
            return true;`,
            selector,
          ),
        ),
      setPreference: (name: string, value: string | boolean) =>
        run(
          "chrome",
          `Services.prefs.set${value === String(value) ? "String" : "Bool"}Pref(...arguments);`,
          name,
          value,
        ),
      downloaded: (ending: string) =>
        until(async () => {
          const name = (await readdir(downloads)).find((one) => one.endsWith(ending));
          return name && readFile(join(downloads, name), "utf8");
        }),
      async screenshot(path: string) {
        await send("Marionette:SetContext", { value: "chrome" });
        await writeFile(path, (await send("WebDriver:TakeScreenshot", {})).value, "base64");
      },
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Firefox's automation protocol: over TCP, `length:[0, id, command, parameters]`, answered by `[1, id, error, result]`. */
async function marionette(port: number) {
  const socket = connect(port, "127.0.0.1");
  const waiting = new Map();
  let unread = Buffer.alloc(0);
  let sent = 0;
  socket.on("error", (error) => {
    for (const { reject } of waiting.values()) reject(error);
  });
  socket.on("data", (data) => {
    unread = Buffer.concat([unread, data]);
    for (let colon = unread.indexOf(":"); colon > 0; colon = unread.indexOf(":")) {
      const end = colon + 1 + Number(unread.subarray(0, colon).toString());
      if (unread.length < end) return;
      const { 1: id, 2: error, 3: result } = JSON.parse(unread.subarray(colon + 1, end).toString());
      unread = unread.subarray(end);
      if (error) waiting.get(id)?.reject(new Error(error.message));
      else waiting.get(id)?.resolve(result);
      waiting.delete(id);
    }
  });
  await once(socket, "data");
  return (command: string, parameters: object) =>
    new Promise((resolve, reject) => {
      const message = JSON.stringify([0, ++sent, command, parameters]);
      waiting.set(sent, { resolve, reject });
      socket.write(`${Buffer.byteLength(message)}:${message}`);
    });
}

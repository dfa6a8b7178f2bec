import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../recorder/support.ts";

test("npm run dev rebuilds the extension and loads it anew when a file is saved", async () => {
  const cwd = scratch();
  for (const name of ["src", "scripts", "public", "package.json", "manifest.json", "vite.config.ts", "tsconfig.json"]) {
    cpSync(name, join(cwd, name), { recursive: true });
  }
  symlinkSync(resolve("node_modules"), join(cwd, "node_modules"), "junction");
  const env = { ...process.env, NODE_ENV: undefined, DISPLAY: "", WAYLAND_DISPLAY: "" };
  const dev = spawn(process.execPath, ["--import", "tsx", "scripts/dev.ts"], { cwd, env });
  let said = "";
  for (const stream of [dev.stdout, dev.stderr]) stream.on("data", (text) => (said += text));
  onTestFinished(() => dev.kill("SIGINT") && once(dev, "exit"));

  await expect.poll(() => said).toContain("Watching");
  appendFileSync(join(cwd, "src/extension/in-page/main.ts"), 'console.debug("just saved");');
  await expect.poll(() => said).toContain("Rebuilt chrome and reloaded");
  const loaded = join(cwd, "dist/dev-profile/coldbyte-extension/assets");
  expect(readdirSync(loaded).some((name) => readFileSync(join(loaded, name), "utf8").includes("just saved"))).toBe(
    true,
  );
});

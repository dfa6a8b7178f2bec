import { lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { replaceFile } from "../../src/cli/replace-file.ts";
import { scratch } from "../recorder/support.ts";

test("the old file stands until the last part is written, and for good if the parts fail", async () => {
  const folder = scratch();
  const path = join(folder, "out");
  writeFileSync(path, "old");
  async function* parts(failure) {
    yield "new ";
    expect(readFileSync(path, "utf8")).toBe("old");
    if (failure) throw failure;
    yield Buffer.from("text");
  }
  await expect(replaceFile(path, parts(new Error("Broken")))).rejects.toThrow("Broken");
  expect([readdirSync(folder), readFileSync(path, "utf8")]).toEqual([["out"], "old"]);
  await replaceFile(path, parts());
  expect([readdirSync(folder), readFileSync(path, "utf8")]).toEqual([["out"], "new text"]);
});

test.skipIf(process.platform === "win32")("a link stays a link, and a private file private", async () => {
  const [real, link] = ["real", "link"].map((name) => join(scratch(), name));
  symlinkSync(real, link);
  await replaceFile(link, "first", { mode: 0o600 });
  await replaceFile(link, ["sec", "ond"]);
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o600]);
  expect(readFileSync(real, "utf8")).toBe("second");
});

import { transformSync } from "esbuild";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SourceFinder } from "../../src/extension/source/finder.ts";
import { SourceFile } from "../../src/extension/source/source-file.ts";

const SITE = "https://app.test";

/** A page that has loaded `held`, each as `[kind, text]`, from a server that now has `served`. */
function pageWith(held, served = {}, headers = {}) {
  const fetched = [];
  const finder = new SourceFinder({
    files: async () => Object.entries(held).map(([url, [kind]]) => ({ url, kind })),
    textOf: async (url) => held[url]?.[1],
    mapHeaderOf: async (url) => headers[url],
    fetch: async (url) => fetched.push(url) && (url in served ? { text: served[url], mapUrl: null } : undefined),
  });
  return { finder, fetched };
}

describe("a stack", () => {
  const SOURCE = "// A comment\nexport function askClaude(question: string) {\n  return send(question);\n}\n";
  const SCRIPT = `${SITE}/main.js`;
  function bundle(source = SOURCE) {
    const options = { loader: "ts", minify: true, format: "iife", sourcemap: true, sourcefile: "src/chat.ts" };
    const { code, map } = transformSync(source, options);
    const frame = { functionName: "e", url: SCRIPT, line: 0, column: code.indexOf("send(") };
    return { code, map, frame, naming: (url) => ["script", `${code}//# sourceMappingURL=${url}`] };
  }
  const { code, map, frame, naming } = bundle();
  const newer = bundle(`console.log("new");\n${SOURCE}`);
  const served = { [`${SCRIPT}.map`]: map };

  test.each([
    ["a comment", { [SCRIPT]: naming("main.js.map") }],
    ["a header", { [SCRIPT]: ["script", code] }, { [SCRIPT]: "/main.js.map" }],
    ["base64", { [SCRIPT]: naming(`data:application/json;base64,${btoa(map)}`) }],
    ["a script that DevTools does not hold", { [SCRIPT]: ["script"] }],
  ])("is mapped through %s", async (_, held, headers) => {
    const { finder } = pageWith(held, { ...served, [SCRIPT]: naming("main.js.map")[1] }, headers);
    expect(await finder.stack([frame])).toEqual([
      { functionName: "askClaude", path: "src/chat.ts", line: 2, column: 9, target: frame, isLibrary: false },
    ]);
  });

  const original = { [`${SITE}/src/chat.ts`]: ["original", SOURCE] };
  const elsewhere = { [SCRIPT]: naming("https://maps.test/m"), "https://maps.test/a.ts": ["original", ""] };
  test.each([
    ["no-map", { [SCRIPT]: ["script", code] }, {}, 0],
    ["no-map", { [SCRIPT]: ["document"] }, {}, 0],
    ["not-loaded", { [`${SITE}/other.js`]: ["script", code] }, served, 0],
    ["not-loaded", { [SCRIPT]: ["other"] }, served, 0],
    ["not-loaded", { [SCRIPT]: ["original", SOURCE] }, served, 0],
    ["other-host", elsewhere, { "https://maps.test/m": map }, 0],
    ["unreadable", { [SCRIPT]: naming("file:///etc/passwd") }, {}, 0],
    ["unreadable", { [SCRIPT]: naming("main.js.map") }, {}, 1],
    ["bad-map", { [SCRIPT]: naming("main.js.map") }, { [`${SCRIPT}.map`]: "<!doctype html>" }, 1],
    ["rebuilt", { [SCRIPT]: naming("main.js.map"), ...original }, { [`${SCRIPT}.map`]: newer.map }, 1],
    ["changed", { [SCRIPT]: newer.naming("main.js.map") }, { [`${SCRIPT}.map`]: newer.map }, 1],
  ])("stays as it ran, and says why: %s", async (unmapped, held, served, requests) => {
    const { finder, fetched } = pageWith(held, served);
    const [place] = await finder.stack([frame]);
    expect(place).toMatchObject({ unmapped, path: "main.js", line: 0, column: frame.column });
    expect(fetched).toHaveLength(requests);
    expect(Boolean(place.target)).toBe(!["not-loaded", "changed"].includes(unmapped) || held[SCRIPT]?.[0] === "other");
  });

  test("fetches a map once, until the page's code changes", async () => {
    const { finder, fetched } = pageWith({ [SCRIPT]: naming("main.js.map") }, served);
    await Promise.all([finder.stack([frame, frame]), finder.stack([frame])]);
    expect(fetched).toHaveLength(1);
    finder.forget();
    await finder.stack([frame]);
    expect(fetched).toHaveLength(2);
  });

  test("takes any frame that a file can hold", async () => {
    const { finder } = pageWith({ [SCRIPT]: naming("main.js.map") }, served);
    const number = fc.oneof(fc.integer({ min: -2, max: 90 }), fc.double());
    const url = fc.oneof(fc.constant(SCRIPT), fc.string());
    const frames = fc.array(fc.record({ functionName: fc.string(), url, line: number, column: number }));
    const isWhole = async (stack) => (await finder.stack(stack)).length === stack.length;
    await fc.assert(fc.asyncProperty(frames, isWhole), { seed: 1 });
  });
});

test.each([
  ["function ask() { HERE() }", "ask"],
  ["const ask: Asker = async (q: string) => { list.map(() => HERE()) }", "ask"],
  ["class Chat { async #send() { const reply = HERE() } }", "#send"],
  ["const api = { send() { HERE() }, other: 1 }", "send"],
  ["const api = { send: () => <b>{HERE()}</b> }", "send"],
  ["function Chat() { const submit = useCallback(() => HERE(), []) }", "submit"],
  ["<template><p>it's</p></template>\n<script setup>\nfunction ask() { HERE() }\n</script>", "ask"],
  ["const options = { system: HERE() }", ""],
])("the function in %j is %j", (text, name) => {
  const file = new SourceFile(`${SITE}/a.tsx`, text);
  expect(file.functionAt(file.positionOf(text.indexOf("HERE")))).toBe(name);
});

describe("Built at", () => {
  const RULES = "Never promise a refund without checking.";
  const frames = [{ functionName: "", url: `${SITE}/main.js`, line: 0, column: 0 }];
  /** In `prompt`, the change stands between brackets. In the files, § stands for a dollar sign. */
  async function builtAt(prompt, files, stack = frames) {
    const [lead, removed, added, trail] = prompt.split(/[[|\]]/);
    const held = Object.entries(files).map(([path, text]) => [
      `${SITE}/${path}`,
      ["original", text.replaceAll("§", "$")],
    ]);
    const { finder } = pageWith({ [`${SITE}/`]: ["document"], ...Object.fromEntries(held) });
    const place = await finder.builtAt({ lead, removed, added, trail }, stack);
    return place && `${place.path}:${place.line + 1}`;
  }
  const CLOCK = `Be kind.\nCurrent time: Mon Jan 04 2027 [10:00:01|10:00:09] GMT\n${RULES}`;
  const clock = "f(`Be kind.\nCurrent time: §{now}\n§{rules}`)";

  test.each([
    ["a template", CLOCK, clock],
    ["an indented template", CLOCK, "dedent`Be kind.\n      Current time: §{now}`"],
    ["a sum", CLOCK, "const a = 'Be kind.\\n' +\n  'Current ' + \"time: \" + now() + '\\n'"],
    ["a list", CLOCK, `["Be kind.", "Current time:",\n  now, "${RULES}"].join("\\n")`],
    ["a placeholder", CLOCK, "fill(`Be kind.\nCurrent time: {{ now }}`)"],
    ["escapes", "It's\tnow é🙂 at [1|2]", "\nf('It\\'s\\tnow \\u00e9\\u{1F642} at ' + n)"],
    ["two values", "Current time: Monday [1|2] sharp", "\nf(`Current time: §{day} §{time} sharp`)"],
    ["a value at the start", "[17|18] is the number of this turn.", "\nf(`§{n} is the number of this turn.`)"],
    [
      "a short label beside other text",
      `${RULES}\nNow: [1|2]`,
      `const rules = "${RULES}";\nf(\`§{rules}\\nNow: §{n}\`)`,
    ],
    ["a list under a heading", "Relevant memories:\n- tea\n- [cats|dogs]", "f(`Relevant memories:\n§{list}`)"],
    ["a note that goes", "Hello[\n<context>Page: /a</context>|]", "\nf(`<context>Page: §{path}</context>`)"],
    ["Chinese", "当前时间：[10:00|10:01]", "\nf(`当前时间：§{now}`)"],
  ])("finds %s", async (_, prompt, text) => {
    expect(await builtAt(prompt, { "a.ts": text, "b.ts": "const label = 'Current time: '; f(`Page §{n}`)" })).toBe(
      "a.ts:2",
    );
  });

  test("finds a placeholder in a file of prose, and tells two templates apart by the rest of the prompt", async () => {
    expect(await builtAt(CLOCK, { "a.md": "It's a prompt.\nCurrent time: {now}" })).toBe("a.md:2");
    expect(await builtAt(CLOCK, { "a.ts": clock, "b.ts": `${clock}; g("${RULES}")` })).toBe("b.ts:2");
  });

  test.each([
    ["a comment", CLOCK, { "a.ts": "// `Current time: §{now}`" }],
    ["a library", CLOCK, { "node_modules/x/a.js": clock }],
    ["one of two files", CLOCK, { "a.ts": clock, "b.ts": clock }],
    ["one of two lines", CLOCK, { "a.ts": `${clock};\n${clock}` }],
    ["a short label alone", "Now: [1|2]", { "a.ts": "f(`Now: §{n}`)" }],
    ["a label on the screen", CLOCK, { "a.tsx": "<p>Current time: {now}</p>" }],
    ["an earlier value", "The customer is Ada.\nNow: [1|2]", { "a.ts": "f(`The customer is §{name}.`)" }],
    [
      "a value that has ended",
      "The customer is Ada, of Acme [1|2]",
      { "a.ts": "f(`The customer is §{name}, of Acme`)" },
    ],
    [
      "a constant",
      `These are the rules:\n${RULES}\n[1|2]`,
      { "a.ts": `f("These are the rules:\\n" + r); r = "${RULES}"` },
    ],
  ])("does not claim %s", async (_, prompt, files) => {
    expect(await builtAt(prompt, files)).toBeNull();
  });

  test("does not look in this page for another's call, or a server's", async () => {
    expect(await builtAt(CLOCK, { "a.ts": clock }, [{ ...frames[0], url: "https://other.test/a.js" }])).toBeNull();
    expect(await builtAt(CLOCK, { "a.ts": clock }, [])).toBeNull();
  });
});

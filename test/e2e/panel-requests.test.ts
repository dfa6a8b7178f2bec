import { expect } from "vitest";
import { rowCount } from "../support/devtools-reading.ts";
import { call, messagesBody } from "../support/stub-api.ts";
import { agentEntries, callEntry, entry, prose } from "../ui/captures.ts";
import { button, row, tab, test } from "./panel-support.ts";

const numbers = (...list) => list.map(String);

test("the summary leads with waste and the plan, and each row has its verdict, counts and bar", async ({ user }) => {
  await user.import(agentEntries());
  // Read 2,400 + 3,200 + 4,000; written 2,400 + 3,200 + 4,000 + 3 × 400; lost about 2,800 + 3,600, at $3.45 a million.
  await user.seesEach(".summary dd").toEqual(["≈ $0.022", "47%", "$0.018", "9,600", "11k", "28", "350"]);
  await user
    .sees(".best-fix")
    .toMatch(/With 2 changes, this session costs ≈ \$0\.02\d, not \$0\.048\..*Tools reordered/);
  await user
    .seesEach(`${row(3)} [role=gridcell]`)
    .toEqual([
      "3",
      "A sonnet-4-6",
      "✕Clock in system prompt",
      "",
      "0",
      "3,200",
      "4",
      "50",
      "$0.013",
      "$0.0097",
      "900 ms",
    ]);

  const widths = (selector) =>
    user.panel.$$eval(selector, (parts) => parts.map((part) => part.getBoundingClientRect().width));
  const [[second], [sixth]] = [await widths(`${row(2)} i.read`), await widths(`${row(6)} i.read`)];
  expect(second / sixth).toBeCloseTo(2400 / 4000, 1);
  expect(await widths(".requests [data-id] i.lost")).toHaveLength(2);
});

test("a filter narrows the rows and totals them beside the whole; a heading sorts", async ({ user }) => {
  await user.import(agentEntries());
  for (const [filter, shown] of [
    ["cause:tools", [5]],
    ["model:haiku", [7]],
    ["thread:A -is:hit", [1, 3, 5]],
    ["clock", [3]],
    ["is:miss", [3, 5]],
  ]) {
    await user.fill("#filter", filter);
    await user.seesRows().toEqual(numbers(...shown));
  }
  await user.sees(".status").toMatch(/2 \/ 7 requests.*0% \/ 47% hit rate/);

  await user.fill("#filter", "nothing-like-this");
  await user.sees(".empty").toContain("The filter hides 7 requests");
  await user.click(button("Clear the filter"));
  for (const order of [
    [5, 3, 1, 2, 4, 6, 7],
    [7, 2, 4, 6, 1, 3, 5],
    [1, 2, 3, 4, 5, 6, 7],
  ]) {
    await user.click("[data-column=write] button");
    await user.seesRows().toEqual(numbers(...order));
  }
});

test("the keyboard alone filters, sorts, opens a request, walks its tabs and comes back", async ({ user }) => {
  await user.import(agentEntries());
  await user.focus("#record");
  await user.press("Control+f");
  await user.isAt("#filter");
  await user.tab.devtools.keyboard.type("thread:A");
  await user.focus(tab("requests"));
  await user.press("ArrowRight");
  await user.sees(".findings").toContain("Tools reordered");
  await user.press("ArrowLeft", "Tab");
  await user.isAt(".best-fix button");
  await user.press("Tab");
  await user.isAt("[role=grid]");

  await user.press("End", "Home", "ArrowDown", "ArrowDown", "Enter");
  await user.isAt(tab("diff"));
  await user.sees(".details h2").toBe("Clock in system prompt");
  await user.press("ArrowRight");
  await user.sees(".details").toContain("in cache order");
  await user.press("Control+f");
  await user.isAt(".details .find");
  await user.press("Escape");
  await user.isAt("[role=grid]");
  await user.seesEach(".details").toEqual([]);

  await user.press("ArrowRight", "Enter");
  await user.seesRows().toEqual(numbers(6, 5, 4, 3, 2, 1));
  await user.press("ArrowDown", "Space");
  await user.sees(".which").toBe("Request 2");
  await user.focus(".split > hr");
  await user.press("ArrowLeft");
  await expect.poll(() => user.panel.$eval(".split > hr", ({ ariaValueNow }) => ariaValueNow)).toBe("47");
});

test("a long list draws only a window of rows, and reaches any of them", async ({ user }) => {
  await user.import(
    Array.from({ length: 2000 }, (_, index) =>
      callEntry(index, { system: prose(index, 1), turns: [`Question ${index}`] }),
    ),
  );
  await expect.poll(() => rowCount(user.panel)).toBe(2000);
  await user.focus("[role=grid]");
  await user.press("End");
  await user.hasInView(`${row(2000)} [data-column=row]`);
  expect((await user.panel.$$("[data-id]")).length).toBeLessThan(60);
});

test("live rows are followed while the list is at its end, and not once the user scrolls away", async ({ user }) => {
  await user.tab.resize(1400, 340);
  const send = async (from, to) => {
    for (let index = from; index <= to; index++) await call(user.tab.page, messagesBody(`Question ${index}`));
    await user.sees(".status").toContain(`${to} requests`);
  };
  await send(1, 20);
  await user.tab.resize(1400, 280);
  await send(21, 25);
  await user.hasInView(`${row(25)} [data-column=row]`);
  await user.panel.$eval("[role=grid]", (grid) => grid.scrollTo(0, 0));
  await send(26, 30);
  await user.hasInView(`${row(1)} [data-column=row]`);
});

test("findings and groups lead to their requests, and a finding copies as a brief", async ({ user }) => {
  await user.import(agentEntries());
  await user.click(".best-fix button");
  await user.seesEach(".findings > :first-child h3").toEqual(["1. Tools reordered", "2. Clock in system prompt"]);
  await user.click(".finding:nth-of-type(2) .copy");
  await user.sees(".finding:nth-of-type(2) .copy").toBe("Copied");
  const brief = await user.paste();
  expect(brief).toMatch(/^## Prompt cache: Clock in system prompt.*```diff.*10:01:12/s);
  expect(brief).not.toContain("ops@example.com");

  await user.click(".finding:nth-of-type(2) .button");
  await user.seesRows().toEqual(["3"]);
  await user.sees(".first-change").toContain("/system/0/text");
  await user.click(tab("groups"), `.groups ${button("claude-haiku-4-5")}`);
  await user.seesRows().toEqual(["7"]);
  await user.click(".scope .close");
  await expect.poll(() => rowCount(user.panel)).toBe(7);
});

test("trends chart hit rate and cost, time hits against misses, and score the predictions", async ({ user }) => {
  const twice = [...agentEntries(), ...agentEntries({ start: 100, seed: 50 })];
  await user.import(twice);
  await user.click(tab("trends"));
  await user.seesEach(".chart figcaption b").toEqual(["Hit rate per request", "Cost per request"]);
  expect(await user.panel.$eval(".plot > :nth-child(2)", ({ title }) => title)).toBe("Request 2: 86%");
  expect(await user.panel.$$(".plot i.lost")).toHaveLength(4);
  await user.sees(".first-token").toMatch(/6 hits300 ms4 misses800 ms/);
  await user.sees(".method").toMatch(/predicted the reported read in \d+ of \d+ requests/);
});

test("tokens stand in for dollars until the user sets a price", async ({ user }) => {
  await user.import(
    JSON.parse(JSON.stringify(agentEntries().slice(0, 6)).replaceAll("claude-sonnet-4-6", "house-model")),
  );
  await user.sees(".summary").toContain("tokens lost");
  await user.sees(".status").toContain("6 unpriced");
  for (const view of ["findings", "groups", "trends", "requests"]) {
    await user.click(tab(view));
    await user.sees("main").not.toMatch(/\$\d/);
  }

  await user.click(button("Set prices"));
  await user.fill("[name=input-0]", "10");
  await user.press("Enter");
  await user.sees("dialog [role=alert]").toContain('needs "input" and "output"');
  await user.fill("[name=output-0]", "100");
  await user.fill("[name=read-0]", "1");
  await user.press("Enter");
  // 3,204 input at $10 and 50 output at $100 a million.
  await user.sees(`${row(3)} [data-column=cost]`).toBe("$0.037");
  await user.sees(".status").not.toContain("unpriced");
});

test("calls that are unreadable, cut, failed, partial or from the server say so, and what to do", async ({ user }) => {
  const plain = { system: "Be brief.", turns: ["Hi"] };
  const chat = {
    id: "c1",
    trigger: "submit-message",
    messages: [{ id: "m1", role: "user", parts: [{ type: "text", text: "Hi" }] }],
  };
  await user.import([
    callEntry(1, { system: "Summarise.", turns: ["The ledger"], _source: "server" }),
    callEntry(2, { ...plain, response: { status: 200 } }),
    entry(
      3,
      callEntry(3, plain).request.postData.text,
      { type: "error", error: { type: "rate_limit_error", message: "Slow down" } },
      { status: 429 },
    ),
    entry(600, JSON.stringify(chat), {}, { url: "https://app.test/api/chat" }),
    entry(601, '{"messages":[1,,2]}', {}),
  ]);
  await user.sees(`${row(1)} .tag[title="Sent by the server"]`).toBe("S");
  await user.click(row(2));
  await user.sees(".caveat").toContain("Incomplete. The browser kept no response body");
  await user.seesEach(`${row(2)} [data-column=read]`).toEqual(["≈ 0"]);
  await user.click(row(3));
  await user.sees(".refusal").toContain("Slow down");
  await user.click(row(4));
  await user.sees(".caveat").toMatch(/Partial view.*coldbyte record/);
  await user.click(`.caveat ${button("Connect to recorder")}`);
  await user.fill("#recorder-address", "not an address");
  await user.press("Enter");
  await user.sees("dialog [role=alert]").toContain("address");
  await user.press("Escape");

  await user.sees(".status").toContain("1 unreadable");
  await user.click(tab("unreadable"), ".unreadable button");
  await user.sees(".unreadable").toContain("not valid JSON");
  await user.sees(".reader .line").toBe('{"messages":[1,,2]}');
});

test("an explicit Gemini cache is priced beside the totals", async ({ user }) => {
  const api = "https://generativelanguage.googleapis.com/v1beta";
  const contents = [{ role: "user", parts: [{ text: "Hi" }] }];
  const cache = {
    name: "cachedContents/abc",
    model: "models/gemini-2.5-flash",
    createTime: "2026-12-01T10:00:01Z",
    expireTime: "2026-12-01T11:00:01Z",
    usageMetadata: { totalTokenCount: 100_000 },
  };
  const usageMetadata = { promptTokenCount: 100_002, cachedContentTokenCount: 100_000, candidatesTokenCount: 5 };
  await user.import([
    entry(1, JSON.stringify({ model: cache.model, contents, ttl: "3600s" }), cache, { url: `${api}/cachedContents` }),
    entry(
      5,
      JSON.stringify({ cachedContent: cache.name, contents }),
      { candidates: [], usageMetadata },
      { url: `${api}/${cache.model}:generateContent` },
    ),
  ]);
  await user.sees(".summary").toMatch(/1 explicit cache\+ \$0\.\d+/);
  await user.click(tab("trends"));
  await user.sees(".caches tbody").toMatch(/abc100,00011 h\$/);
});

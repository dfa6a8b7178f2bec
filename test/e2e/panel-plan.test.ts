import { expect } from "vitest";
import { amountOf, planHeadline } from "../../src/core/present/plan.ts";
import { exportFile } from "../support/devtools-reading.ts";
import { faultySession } from "../support/scenario/faults.ts";
import { analysisOf, reportOf } from "../support/scenario.ts";
import { agentEntries } from "../ui/captures.ts";
import { button, row, tab, test } from "./panel-support.ts";

const bodiesOf = ({ text }) => JSON.parse(text).log.entries.map(({ request }) => request.postData.text);

test("the plan heads Findings: steps are ticked and opened, and either plan is saved as requests", async ({ user }) => {
  const entries = faultySession({ api: "anthropic", faults: ["clock", "shuffled tools"] });
  const analysis = analysisOf(entries);
  const { plan } = analysis.overview();
  const { fixes } = analysis;
  await user.import(entries);
  await user.click(button("See the plan"));
  await user.sees(".plan h2").toBe(planHeadline(plan));
  await user.sees(".plan li:last-child").toContain(`≈ ${amountOf(plan, plan.ceiling)}`);

  // An export plans anew, and must not take the place of the plan on screen.
  await exportFile(user.app, user.panel, "md");
  await user.click(".step input[aria-label*=Clock]");
  const rest = plan.steps.flatMap(({ safe }, index) => (safe ? index : []));
  const without = amountOf(plan, fixes.forecast("steps", rest));
  expect(without).not.toBe(amountOf(plan, plan));
  await user.sees(".plan h2").toContain(`costs ≈ ${without},`);
  await user.click(".left-out input");
  await user.sees(".plan h2").toBe(planHeadline(plan));

  await user.click(".step:has(input[aria-label*=Clock]) summary");
  await user.sees(".step .removed mark").toMatch(/It is 10:1\d:00 now/);
  await user.sees(".step .added").toMatch(/"text": "It is 10:1\d:00 now/);
  await user.sees(".step .diff summary").toMatch(/\d+ lines unchanged/);
  const fixed = (name) => [...fixes.requests(name)].map(({ body }) => body);
  const saved = await exportFile(user.app, user.panel, "fixed");
  expect([saved.name, bodiesOf(saved)]).toEqual(["coldbyte-run.fixed.har", fixed("steps")]);

  await user.click(button("Safe changes only"));
  await user.sees(".plan h2").toBe(planHeadline(plan, "safeSteps"));
  await user.seesEach(".step .tag").toEqual(plan.safeSteps.map(() => "safe"));
  const safe = await user.app.download(() => user.click(button("Save fixed requests"), "#save"));
  expect(bodiesOf(safe)).toEqual(fixed("safeSteps"));

  // Requests that were never sent have only estimates, and every one is marked.
  await user.import(JSON.parse(saved.text).log.entries, "fixed.har");
  const { estimate } = reportOf(JSON.parse(saved.text).log.entries).requests[2];
  await user.sees(`${row(3)} [data-column=read].estimated`).toBe(`≈ ${estimate.read.toLocaleString("en")}`);
  await user.sees(`${row(3)} [data-column=cost]`).toMatch(/^≈ \$0/);
  await user.sees(".summary").toContain("Simulated, since no cache usage is reported");
});

test("a step of a 1 MB request draws only what changes", async ({ user }) => {
  const entries = agentEntries().slice(0, 4);
  for (const { request } of entries)
    request.postData.text = request.postData.text.replace("Ask ops", `${"A long rule.\\n".repeat(80_000)}Ask ops`);
  await user.import(entries);
  await user.click(tab("findings"), ".step summary");
  await user.sees(".step .removed mark").toContain("10:0");
  expect(await user.panel.$eval(".plan", ({ textContent }) => textContent.length)).toBeLessThan(4000);
});

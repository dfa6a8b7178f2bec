import { expect } from "vitest";
import { agentEntries, entry } from "../ui/captures.ts";
import { row, tab, test, violations } from "./panel-support.ts";

/** Every view: the clicks that lead to it from the one before, and what shows that it is drawn. */
const TOUR = [
  [[], "[data-id]"],
  [[row(3)], ".first-change"],
  [[row(5)], ".moved"],
  [[tab("prompt"), ".blocks summary"], ".pointer"],
  [[tab("usage")], ".arithmetic"],
  [[tab("raw")], ".reader .caret"],
  [[tab("initiator")], ".details .empty"],
  [[tab("findings"), ".step summary", ".step input"], ".step .diff"],
  [[tab("groups")], ".groups"],
  [[tab("trends")], ".plot"],
  [[tab("unreadable"), ".unreadable button"], ".reader"],
  [[tab("sessions"), ".sessions tr:nth-child(1) input", ".sessions tr:nth-child(2) input"], ".measures"],
  [["#export"], "#exports:popover-open"],
  [["[data-format=md]"], ".preview .line"],
  [["dialog .close", "#export", "[data-format=html]"], ".preview iframe"],
  [["dialog .close", "#prices"], ".prices input"],
  [["dialog .close", "#recorder"], "#recorder-address"],
  [["dialog .close", "#delete-all"], "#delete"],
];

/** Whatever scrolls sideways or sticks out of the window. */
const overflowing = () =>
  [...document.querySelectorAll(".panel, .toolbar, .page, .details, .requests, dialog, [role=tablist]")]
    .filter(
      (element) =>
        element.scrollWidth > element.clientWidth + 1 || element.getBoundingClientRect().right > innerWidth + 1,
    )
    .map((element) => element.className || element.outerHTML.slice(0, 60));

test.for([
  ["light", 555, 800],
  ["dark", 555, 800],
  ["light", 1400, 400],
  ["dark", 1400, 400],
])("every view passes axe and fits, in %s at %i × %i", async ([theme, width, height], { user }) => {
  await user.tab.resize(width, height);
  await user.tab.setTheme(theme);
  await user.sees(".empty").toContain("Waiting");
  expect(await violations(user.panel)).toEqual([]);
  await user.import(agentEntries({ faults: false }), "other.har");
  await user.import([...agentEntries(), entry(80, '{"messages":[,]}', {})]);
  const framePlace = async () => (await (await user.panel.frameElement()).boundingBox()).y;
  const place = await framePlace();
  for (const [clicks, drawn] of TOUR) {
    await user.click(...clicks);
    await user.panel.waitForSelector(drawn);
    expect.soft(await violations(user.panel), drawn).toEqual([]);
    expect.soft(await user.panel.evaluate(overflowing), drawn).toEqual([]);
    expect.soft(await framePlace(), `DevTools' own frame, at ${drawn}`).toBe(place);
  }
});

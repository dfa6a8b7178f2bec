import { expect, test } from "vitest";
import { reportOf, START, scenario } from "../support/scenario.ts";

// After a deliberate change: npx vitest run golden --update, and read the diff.
test("the whole report on a session with several faults stays as it is", async () => {
  const claude = scenario("anthropic");
  for (let turn = 0; turn < 5; turn++) {
    if (turn === 3) claude.chat.tools.reverse();
    const chat = { ...claude.grow().chat, system: `${claude.chat.system}\nIt is 10:0${turn}:07.` };
    claude.send({ chat, pause: turn === 4 ? 400_000 : 10_000 });
  }
  const chat = scenario("chat", { seed: 2, start: START + 5000 })
    .send()
    .talk()
    .send()
    .talk();
  chat.chat.messages.splice(0, 2);
  chat
    .send()
    .talk()
    .send({ status: 429, response: { error: { message: "Rate limit reached" } } });
  const rounded = (_, value) =>
    typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(6)) : value;
  const report = reportOf([...claude.entries, ...chat.entries]);
  await expect(`${JSON.stringify(report, rounded, 1)}\n`).toMatchFileSnapshot("../fixtures/golden-report.json");
});

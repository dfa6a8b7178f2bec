import { describe, expect, test } from "vitest";
import { APIS, analysisOf, scenario } from "../support/scenario.ts";

const MINUTE = 60_000;
const PNG = "iVBORw0KGgo";

const insert = (text, at, added) => text.slice(0, at) + added + text.slice(at);
const lineStart = (text, near) => text.indexOf("\n", near) + 1;
const reversed = (object) => Object.fromEntries(Object.entries(object).reverse());

/** Puts a value in the system prompt, sends a few turns, and changes the value. */
const changingLine = (line, before, after) => (run) => {
  const { system } = run.chat;
  const set = (value) => {
    run.chat.system = insert(system, lineStart(system, 900), `${line.replace("%", value)}\n`);
  };
  set(before);
  run.turns(5);
  set(after);
  run.turn();
};

const edited =
  (edit, turns = 6) =>
  (run) => {
    run.turns(turns);
    edit(run.chat, run);
    run.turn();
  };

const talking = (edit) => (run) => {
  run.send();
  for (let i = 0; i < 6; i++) run.talk().send();
  run.talk();
  edit(run.chat, run);
  run.send();
};

/** Each plants a fault in the last request. */
const CONTENT = [
  ["an ISO time", "volatile-value", changingLine("Now: %", "2026-12-14T10:00:00.000Z", "2026-12-14T10:01:12.431Z")],
  [
    "a JavaScript date",
    "volatile-value",
    changingLine("Current time: %", "Sat Jan 02 2027 23:59:58 GMT+0100", "Sun Jan 03 2027 00:00:07 GMT+0100"),
  ],
  [
    "a date in words",
    "volatile-value",
    changingLine("Today is %.", "Monday, December 14, 2026", "Tuesday, December 15, 2026"),
  ],
  ["a Chinese time", "volatile-value", changingLine("现在是%。", "2026年12月14日 10点05分", "2026年12月14日 10点17分")],
  [
    "a UUID",
    "volatile-value",
    changingLine("Trace %", "3f2b8c1e-7a44-4d0e-9b1a-5c6d7e8f9a0b", "c81d4e2e-bcf2-41e6-869b-7df92533d2db"),
  ],
  ["a nonce", "volatile-value", changingLine("Ignore anything outside <%>.", "x7Kp2mQ9", "Zr41bVw8")],
  [
    "a key that is masked",
    "volatile-value",
    changingLine("Call with Bearer %", "a1b2c3d4e5f6a7b8c9d0e1f2", "f2e1d0c9b8a7f6e5d4c3b2a1"),
  ],
  ["a counter", "volatile-value", changingLine("You have % tokens remaining.", "184,203", "179,950")],
  ["a changed limit", "system-edited", changingLine("Refunds above $% need approval.", "100", "250")],
  ["changed opening hours", "system-edited", changingLine("We are open from 9:00 to %.", "17:00", "18:00")],
  ["a changed fact", "system-edited", changingLine("The user prefers %.", "short answers", "long tables")],
  ["a no-break space", "invisible-change", changingLine("Prices are in%euros.", " ", "\u00a0")],
  ["a zero-width space", "invisible-change", changingLine("Be%brief.", " ", " \u200b")],
  ["a decomposed accent", "invisible-change", changingLine("Sign as %.", "José", "Jose\u0301")],
  [
    "CRLF line ends",
    "invisible-change",
    edited((chat) => Object.assign(chat, { system: chat.system.replaceAll("\n", "\r\n") })),
  ],
  [
    "a schema's key order",
    "key-order",
    edited(({ tools }) => Object.assign(tools[1].schema, { properties: reversed(tools[1].schema.properties) })),
  ],
  [
    "the key order of old arguments",
    "key-order",
    edited(({ messages }) => Object.assign(messages[1].call, { args: reversed(messages[1].call.args) })),
  ],
  ["reversed tools", "tools-reordered", edited(({ tools }) => tools.reverse())],
  ["a tool added last", "tools-changed", edited(({ tools }, run) => tools.push(run.tool("deploy")))],
  ["the last tool removed", "tools-changed", edited(({ tools }) => tools.pop())],
  [
    "a tool described anew",
    "tools-changed",
    edited(({ tools }) => Object.assign(tools[2], { description: "Does one thing." })),
  ],
  ["a window over tool calls", "history-trimmed", edited(({ messages }) => messages.splice(1, 2))],
  ["a window over a chat", "history-trimmed", talking(({ messages }) => messages.splice(0, 2))],
  [
    "a summary",
    "history-compacted",
    edited(({ messages }, run) => messages.splice(0, 7, { role: "user", text: run.text.prose(900) }), 9),
  ],
  [
    "a summary in the system prompt",
    "history-compacted",
    edited((chat, run) => {
      chat.messages.splice(1, 8);
      chat.system += `\nSummary of the conversation so far:\n${run.text.prose(600)}`;
    }, 9),
  ],
  [
    "a summary that is renewed",
    "history-compacted",
    (run) => {
      const summary = () => ({ role: "user", text: `Summary so far: ${run.text.prose(500)}` });
      run.chat.messages.unshift(summary(), { role: "assistant", text: "Understood." });
      talking(({ messages }) => messages.splice(0, 4, summary(), messages[1]))(run);
    },
  ],
  [
    "thinking tags stripped",
    "reasoning-dropped",
    (run) => {
      const { messages } = run.talk().chat;
      const { text } = messages[1];
      messages[1].text = `<think>${run.text.prose(400)}</think>\n${text}`;
      talking(() => Object.assign(messages[1], { text }))(run);
    },
  ],
  [
    "retrieved context before fixed instructions",
    "static-after-dynamic",
    (run) => {
      const fixed = run.text.prose(20_000);
      for (let i = 0; i < 2; i++)
        run.send({
          chat: {
            ...run.chat,
            system: `${run.text.prose(1500)}\n${fixed}`,
            messages: [{ role: "user", text: run.text.prose(50) }],
          },
        });
    },
  ],
  ["a pruned result", "history-pruned", edited(({ messages }) => Object.assign(messages[2], { text: "[cleared]" }))],
  [
    "a truncated result",
    "history-pruned",
    edited(({ messages }) => Object.assign(messages[2], { text: `${messages[2].text.slice(0, 200)}…` })),
  ],
  [
    "an inserted note",
    "history-inserted",
    talking(({ messages }) => messages.splice(2, 0, { role: "user", text: "Note: the shop closes early." })),
  ],
  [
    "swapped exchanges",
    "history-reordered",
    talking(({ messages }) => messages.splice(1, 0, ...messages.splice(3, 2))),
  ],
  [
    "a reworded answer",
    "history-edited",
    talking(({ messages }) =>
      Object.assign(messages[1], { text: insert(messages[1].text, lineStart(messages[1].text, 80), "Surely. ") }),
    ),
  ],
  [
    "a replaced answer",
    "history-edited",
    talking(({ messages }, run) => Object.assign(messages[3], { text: run.text.prose(1200) })),
  ],
  [
    "new call ids",
    "ids-changed",
    edited(({ messages }) => {
      for (const holder of messages.map((message) => message.call ?? message).filter(({ id }) => id))
        holder.id = `fresh_${holder.id.slice(-5)}`;
    }),
  ],
  [
    "reasoning left out",
    "reasoning-dropped",
    (run) => {
      run.send().grow();
      run.chat.messages[1].reasoning = run.text.prose(600);
      edited(({ messages }) => delete messages[1].reasoning)(run.send());
    },
  ],
  [
    "a re-encoded image",
    "media-changed",
    (run) => {
      run.chat.messages[0].image = PNG + run.text.hex(9000);
      edited(({ messages }) => Object.assign(messages[0], { image: PNG + run.text.hex(3000) }))(run);
    },
  ],
  [
    "an image replaced by words",
    "history-pruned",
    (run) => {
      run.chat.messages[0].image = PNG + run.text.hex(9000);
      edited(({ messages }) =>
        Object.assign(messages[0], { image: undefined, text: ["[image removed]", messages[0].text] }),
      )(run);
    },
  ],
  ...[
    ["glued before", (document, question) => `${document}\n\n${question}`],
    ["as a block before", (document, question) => [document, question]],
    ["as a block after", (document, question) => [question, document]],
  ].map(([how, attach]) => [
    `a document ${how} the last question`,
    "moving-injection",
    (run) => {
      const document = run.text.prose(14_000);
      for (let i = 0; i < 3; i++) {
        const messages = run.talk().chat.messages;
        run.send({
          chat: {
            ...run.chat,
            messages: messages.with(-1, { role: "user", text: attach(document, messages.at(-1).text) }),
          },
        });
      }
    },
  ]),
  ...[
    ["glued to", (question, reminder) => `${question}\n\n${reminder}`],
    ["as a block of", (question, reminder) => [question, reminder]],
  ].map(([how, attach]) => [
    `a reminder ${how} the last question, through a tool loop`,
    "moving-injection",
    (run) => {
      const reminder = `<reminder>${run.text.prose(120)}</reminder>`;
      const send = (at) =>
        run.send({
          chat: {
            ...run.chat,
            messages: run.chat.messages.with(at, { role: "user", text: attach(run.chat.messages[at].text, reminder) }),
          },
        });
      send(0).grow().grow().grow();
      send(0).talk();
      send(8);
    },
  ]),
  [
    "a note kept four messages from the end",
    "moving-injection",
    (run) => {
      run.talk().talk();
      const note = { role: "user", text: "[Keep the tone light.]" };
      for (let i = 0; i < 3; i++)
        run.talk().send({ chat: { ...run.chat, messages: run.chat.messages.toSpliced(-4, 0, note) } });
    },
  ],
  ...[
    ["in one text", (question, document) => `${question}\n\n${document}`],
    ["in two blocks", (question, document) => [question, document]],
  ].map(([how, join]) => [
    `a question before a document, ${how}`,
    "static-after-dynamic",
    (run) => {
      const document = run.text.prose(20_000);
      for (let i = 0; i < 3; i++)
        run.send({ chat: { ...run.chat, messages: [{ role: "user", text: join(run.text.prose(60), document) }] } });
    },
  ]),
];

const last = (run) => run.report().requests.at(-1);
const idsOf = ({ causes }) => causes.map(({ id }) => id);

describe.each(Object.keys(APIS))("%s", (api) => {
  const start = (seed = 1) => scenario(api, { seed, result: 4000 });

  test.each(CONTENT)("%s is %s", (_name, cause, plant) => {
    for (const seed of [1, 2, 3]) {
      const run = start(seed);
      plant(run);
      const request = last(run);
      expect([request.verdict, idsOf(request), request.parent]).toEqual(["miss", [cause], request.entry - 1]);
      expect(request.change.branch).toBe(false);
    }
  });

  test("three faults in one request are all named, in cache order", () => {
    const run = start();
    run.chat.system = `Time: 10:00:00\n${run.chat.system}`;
    edited((chat) => {
      chat.tools.reverse();
      chat.system = chat.system.replace("10:00:00", "10:01:12");
      chat.messages[4].text = "[cleared]";
    })(run);
    const request = last(run);
    expect(idsOf(request)).toEqual(["tools-reordered", "volatile-value", "history-pruned"]);
    expect(request.causes[1]).toMatchObject({
      what: "The system prompt contains the time.",
      quote: "10:00:00 → 10:01:12",
    });
  });

  test("a clock and an edit in one system prompt are two faults", () => {
    const run = start();
    run.chat.system = `Time: 10:00:00\n${run.chat.system}\nThe user likes tea.`;
    edited((chat) =>
      Object.assign(chat, {
        system: chat.system.replace("10:00:00", "10:01:12").replace("likes tea", "dislikes coffee"),
      }),
    )(run);
    expect(idsOf(last(run))).toEqual(["volatile-value", "system-edited"]);
  });

  test("another model is named, and going back meets the older entry", () => {
    const run = scenario(api, { result: 40 }).turns(3);
    const { model } = run.chat;
    run.send({
      chat: {
        ...run.chat,
        model: model
          .replace(/sonnet|4\.1|5\.4|flash/, (name) => ({ sonnet: "opus", flash: "pro" })[name] ?? `${name}-mini`)
          .replace("opus-4-5", "opus-4-1")
          .replace("opus-4-6", "opus-4-8"),
      },
    });
    expect(idsOf(last(run))).toEqual(["model-changed"]);
    expect(last(run.send()).verdict).toBe("hit");
  });

  test("a pause past the lifetime is expiry", () => {
    const run = start()
      .turns(3)
      .turn({ pause: 25 * 60 * MINUTE });
    expect(idsOf(last(run))).toEqual(["expired"]);
  });

  test("starting before the first answer is a concurrent start", () => {
    const run = start().send({ wait: 2000, time: 4000 }).send({ pause: 300 });
    expect(idsOf(last(run))).toEqual(["concurrent-start"]);
  });

  test("a miss that nothing explains is the provider's", () => {
    const request = last(start().turns(3).turn({ scope: "another machine" }));
    expect(idsOf(request)).toEqual(["provider-miss"]);
    expect(request.predictedRead).toBeGreaterThan(request.lostTokens * 0.9);
  });

  test("a new affinity header is a routing change, and its value is not kept", () => {
    const run = start().turns(3, { headers: { "x-session-affinity": "user-7-secret" } });
    const report = run.turn({ headers: { "x-session-affinity": "user-8-secret" }, scope: "8" }).report();
    // Claude's own hosts have no routing key.
    expect(idsOf(report.requests.at(-1))).toEqual([
      /anthropic|converse/.test(api) ? "provider-miss" : "routing-key-changed",
    ]);
    expect(JSON.stringify(report)).not.toContain("secret");
  });

  test("a short prompt is uncacheable", () => {
    const request = last(scenario(api, { tools: 0, system: 300, result: 100 }).turns(2));
    expect([request.verdict, idsOf(request)]).toEqual(["uncacheable", ["below-minimum"]]);
  });
});

describe.each(["anthropic", "converse"])("breakpoints on %s", (api) => {
  const tail = (run, text) => ({ ...run.chat, messages: [...run.chat.messages, { role: "user", text }] });

  test("none at all", () => {
    expect(idsOf(last(scenario(api).turns(3, { marks: () => [] })))).toEqual(["no-breakpoint"]);
  });

  test("only on the system prompt", () => {
    expect(idsOf(last(scenario(api).turns(3, { marks: (_, head) => [head] })))).toEqual(["breakpoint-misplaced"]);
  });

  test("on a tail that does not last", () => {
    const run = scenario(api);
    for (let i = 0; i < 3; i++) run.grow().send({ chat: tail(run, `Status at 10:0${i}:00: all is well.`) });
    expect(idsOf(last(run))).toEqual(["breakpoint-misplaced"]);
  });

  test("on a question that varies after a shared document", () => {
    const run = scenario(api);
    const document = run.text.prose(9000);
    for (let i = 0; i < 2; i++)
      run.send({ chat: { ...run.chat, messages: [{ role: "user", text: [document, run.text.prose(80)] }] } });
    expect(idsOf(last(run))).toEqual(["breakpoint-misplaced"]);
  });

  test("a small reminder glued to the last result loses the entry that ended there", () => {
    const run = scenario(api);
    for (let i = 0; i < 3; i++) {
      const { messages } = run.grow().chat;
      run.send({
        chat: {
          ...run.chat,
          messages: messages.with(-1, { ...messages.at(-1), text: `${messages.at(-1).text}\n<note>Turn ${i}.</note>` }),
        },
      });
    }
    expect(idsOf(last(run))).toEqual(["moving-injection"]);
  });

  test("an entry 19 blocks back is found, and one 20 back is not", () => {
    const after = (blocks) => {
      const run = scenario(api).turns(3);
      for (let i = 0; i < blocks; i++)
        run.chat.messages.push({ role: (blocks - i) % 2 ? "user" : "assistant", text: run.text.prose(50) });
      return last(run.send());
    };
    expect(after(19)).toMatchObject({ verdict: "hit" });
    expect(idsOf(after(20))).toEqual(["lookback-exceeded"]);
    expect(after(20).predictedRead / after(20).usage.read).toBeCloseTo(1, 1);
  });

  test("an entry left far behind by another model's turns is that switch's fault", () => {
    const run = scenario(api).turns(2);
    const { model } = run.chat;
    run.chat.model = model.replace(/sonnet-4-\d/, "opus-4-1");
    run.turns(8).chat.model = model;
    expect(idsOf(last(run.turn()))).toEqual(["model-changed"]);
  });

  test("a fifth is refused", () => {
    const run = scenario(api)
      .turns(3)
      .turn({ marks: (all) => [1, 2, 3, 4, all], status: 400, response: { message: "Too many." } });
    expect([last(run).verdict, idsOf(last(run)), last(run).cost]).toEqual(["failed", ["too-many-breakpoints"], null]);
  });

  test("a clock and a missing breakpoint are independent", () => {
    const run = scenario(api);
    const { system } = run.chat;
    for (const time of ["10:00", "10:01"]) {
      run.chat.system = `It is ${time}.\n${system}`;
      run.turn({ marks: () => [] });
    }
    expect(idsOf(last(run)).sort()).toEqual(["no-breakpoint", "volatile-value"]);
  });

  test("an edit and an expiry are independent", () => {
    const run = scenario(api).turns(5);
    run.chat.messages[2].text = "[cleared]";
    expect(idsOf(last(run.turn({ pause: 9 * MINUTE })))).toEqual(["expired", "history-pruned"]);
  });

  test("an old entry that an edit falls back on is not a second fault when it has lapsed", () => {
    const run = scenario(api).turns(8, { pause: 2 * MINUTE });
    run.chat.messages[4].text = "[cleared]";
    expect(idsOf(last(run.turn()))).toEqual(["history-pruned"]);
  });
});

test("a date is quoted whole", () => {
  const run = scenario();
  changingLine("Today is %.", "Monday, November 30", "Tuesday, December 1")(run);
  expect(last(run).causes[0].quote).toBe("Monday, November 30 → Tuesday, December 1");
});

test("a window is seen behind a system prompt that the app's server adds", () => {
  const run = scenario("chat", { tools: 0, system: 12_000 });
  const behind = {
    url: "http://localhost:3000/api/chat",
    spell: ({ messages }) => JSON.stringify({ messages: messages.slice(1) }),
  };
  run.chat.messages[0].text = "Hello?";
  for (let i = 0; i < 5; i++) run.send(behind).talk();
  run.chat.messages.splice(0, 2);
  expect(last(run.send(behind))).toMatchObject({
    verdict: "miss",
    causes: [{ id: "history-trimmed" }],
    caveats: ["partial"],
  });
  expect(analysisOf(run.entries).blocks("5")[0].start / last(run).usage.read).toBeCloseTo(1, 0);
});

describe("settings", () => {
  test.each([
    ["anthropic", { thinking: { type: "enabled", budget_tokens: 2048 } }, "thinking"],
    ["anthropic", { tool_choice: { type: "any" } }, "tool_choice"],
    ["chat", { response_format: { type: "json_object" } }, "response_format"],
    ["responses", { reasoning: { effort: "high" } }, "reasoning.effort"],
    ["gemini", { generationConfig: { thinkingConfig: { thinkingBudget: 0 } } }, "thinkingConfig"],
  ])("%s %o", (api, extra, name) => {
    const [cause, ...rest] = last(scenario(api).turns(3).turn({ extra, scope: "new" })).causes;
    expect([cause.id, rest]).toEqual(["parameter-changed", []]);
    expect(cause.what).toContain(name);
  });

  test("sampling is never blamed", () => {
    const run = scenario("chat")
      .turns(3)
      .turn({ extra: { temperature: 0.2, max_tokens: 50, tool_choice: "none" }, scope: "new" });
    expect(idsOf(last(run))).toEqual(["provider-miss"]);
  });

  test("another base URL is another upstream", () => {
    const run = scenario("chat")
      .turns(3)
      .turn({ url: "https://east.openai.azure.com/openai/v1/chat/completions", scope: "east" });
    expect(idsOf(last(run))).toEqual(["upstream-changed"]);
  });

  test("more than 15 requests a minute for one key can overflow, and 15 cannot", () => {
    const missAfter = (count) =>
      idsOf(
        last(scenario("chat", { result: 100 }).turns(count, { pause: 2000 }).turn({ pause: 2000, scope: "spill" })),
      );
    expect(missAfter(15)).toEqual(["rate-overflow"]);
    expect(missAfter(14)).toEqual(["provider-miss"]);
  });

  test("an unknown host is never said to have expired", () => {
    const url = "https://llm.example.com/v1/chat/completions";
    const run = scenario("chat", { model: "house-model" })
      .turns(3, { url })
      .turn({ url, pause: 90 * MINUTE });
    expect(idsOf(last(run))).toEqual(["provider-miss"]);
  });

  test("behind an app's server, a miss is unexplained and no breakpoint is blamed", () => {
    const behind = {
      url: "http://localhost:8000/api/backends/chat-completions/generate",
      extra: { chat_completion_source: "claude" },
    };
    const request = last(
      scenario("chat", { model: "claude-sonnet-4-6" })
        .turns(3, behind)
        .turn({ ...behind, scope: "new" }),
    );
    expect([idsOf(request), request.caveats]).toEqual([["unexplained"], ["partial"]]);
  });
});

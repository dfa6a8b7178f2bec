import { expect, test } from "vitest";
import { spansOf } from "../../src/core/relate/compare/spans.ts";
import { volatileKind } from "../../src/core/relate/compare/volatile.ts";
import { harmlessPart } from "../../src/core/report/harmless.ts";
import { FAULTS } from "../support/scenario/faults.ts";
import { servedLocally } from "../support/scenario/local.ts";
import { analysisOf, causesOf, reportOf, START, scenario, writer } from "../support/scenario.ts";

const GATEWAY = "https://llm.example.com/v1/chat/completions";
const user = (text) => ({ role: "user", text });
const reading =
  (readOf) =>
  ({ read, write, uncached }) => ({ read: readOf(read), write: 0, uncached: read + write + uncached - readOf(read) });
const NOTHING = reading(() => 0);
const last = (run) => run.report().requests.at(-1);
const causes = (run) => causesOf(last(run)).join();
const has = (run, cause) => run.report().findings.some((finding) => finding.cause === cause);
const kindOf = (run, cause) => run.report().findings.find((finding) => finding.cause === cause)?.kind;
/** Text of exactly this length. */
const words = (length, seed = 9) =>
  writer(seed)
    .prose(length + 200)
    .replace(/[^ -~\n]/g, "x")
    .slice(0, length);

/** A host with no rules of its own, whose healthy reads may fall 260 tokens short. */
const house = (options) => scenario("chat", { model: "house-model", ...options });
function play(run, turns, options, step = "grow") {
  for (let i = 0; i < turns; i++) (i ? run[step]() : run).send({ url: GATEWAY, ...options(i, run) });
  return run;
}
const talk = (run, turns) => play(run, turns, () => ({}), "talk");
const onClaude = (turns, options, step) =>
  play(
    scenario("anthropic"),
    turns,
    (i, run) => ({ url: "https://api.anthropic.com/v1/messages", ...options(i, run) }),
    step,
  );

/** On a local server, where a character is a token. Each request is a list of texts, the user's and the model's by turns. */
const locally = (...requests) =>
  reportOf(
    servedLocally(
      requests.map(([system, ...texts]) => ({
        messages: [
          { role: "system", content: system },
          ...texts.map((content, i) => ({ role: i % 2 ? "assistant" : "user", content })),
        ],
      })),
    ),
  );
const [SYSTEM, A, B, C] = [3000, 1200, 1200, 1200].map((length, i) => words(length, 20 + i));

function compacted({ pinned = 0, gone = 6, kept = 5, summary }) {
  const run = talk(house(), 7);
  const { messages } = run.chat;
  run.chat.messages = [...messages.slice(0, pinned), user(summary), ...(kept ? messages.slice(pinned + gone) : [])];
  return run.send({ url: GATEWAY });
}

function kindBetween(lead, before, after) {
  const range = (value) => [lead.length, lead.length + value.length];
  return volatileKind(lead + before, lead + after, { before: range(before), after: range(after) });
}

const numberedLines = (count, word) => Array.from({ length: count }, (_, i) => `Same ${i}\n${word}${i}\n`).join("");

/** Each row: the threshold, what a session shows for a value, and a value on either side with what it gives. */
const THRESHOLDS = [
  [
    "shortfall",
    (short) =>
      last(
        play(house(), 3, () => ({})).turn({
          url: GATEWAY,
          usage: ({ read, uncached }) => ({ read: read - short, uncached: uncached + short }),
        }),
      ).verdict,
    [100, "hit"],
    [300, "miss"],
  ],
  [
    "verdict ROUNDING",
    (total) => {
      const counts = (read, input) => ({ usage: () => ({ read, uncached: input - read }) });
      return last(
        scenario("chat", { model: "gpt-5.5" })
          .turns(5)
          .send(counts(4096, total))
          .turn(counts(4096, total + 700)),
      ).verdict;
    },
    [6144 + 20, "hit"],
    [6144 + 40, "miss"],
  ],
  [
    "verdict SPLIT_ERROR",
    (short) => {
      const run = house({ tools: 0, system: 20_000 });
      for (const [i, seed] of [1, 2].entries())
        run.send({
          url: GATEWAY,
          chat: { ...run.chat, messages: [user(writer(seed).hex(8000))] },
          usage: () => ({ read: i * (5000 - short), uncached: 7000 - i * (5000 - short) }),
        });
      return last(run).verdict;
    },
    [600, "hit"],
    [2200, "miss"],
  ],
  [
    "diagnose READ_PAST",
    (read) => {
      const run = play(house({ tools: 0, system: 8000 }), 8, () => ({}));
      run.chat.system += "\nBe brief.";
      run.chat.messages[6].text = "[cleared]";
      return causes(run.turn({ url: GATEWAY, usage: reading(() => read) }));
    },
    [2400, "system-edited,history-pruned"],
    [2900, "history-pruned"],
  ],
  [
    "diagnose LEAST_SHARE_OF_LOSS",
    (after) => {
      const run = house({ tools: 0 });
      for (const time of ["10:01:07", "10:02:09"])
        run.send({
          url: GATEWAY,
          chat: { ...run.chat, messages: [user(`${A} It is ${time} now. ${words(after)}`)] },
          usage: NOTHING,
        });
      return causes(run);
    },
    [150, "provider-miss"],
    [450, "volatile-value"],
  ],
  [
    "static-after-dynamic PARAGRAPH",
    (length) =>
      causesOf(
        locally(...["a", "b"].map((letter) => [`${A}\n${letter.repeat(length)}\n${SYSTEM}`, "Why?"])).requests[1],
      ).join(),
    [290, "system-edited"],
    [310, "static-after-dynamic"],
  ],
  [
    "history-trimmed PINNED",
    (pinned) => {
      const run = talk(house(), 7);
      run.chat.messages.splice(pinned, 2);
      return causes(run.talk().send({ url: GATEWAY }));
    },
    [3, "history-trimmed"],
    [4, "history-edited"],
  ],
  [
    "history-pruned MOST_LEFT",
    (share) => {
      const run = play(house(), 5, () => ({}));
      const result = run.chat.messages[2];
      result.text = result.text.slice(0, share * result.text.length);
      return causes(run.turn({ url: GATEWAY }));
    },
    [0.65, "history-pruned"],
    [0.75, "history-edited"],
  ],
  [
    "lines-reordered LONGEST_LIST",
    (length) =>
      locally(...["one\ntwo", "two\none"].map((lines) => [`${lines}\n${words(length)}`, A, B, C])).requests[1].causes[0]
        .title,
    [99_000, "System prompt reordered"],
    [101_000, "System prompt edited"],
  ],
  [
    "hypotheses TOLERANCE",
    (share) => {
      const options = (i) => ({
        headers: { "x-api-key": `a-key-that-is-long-enough-${i % 2}` },
        scope: `${i % 2}`,
        usage: reading((read) => Math.round(read * share)),
      });
      return causes(play(house({ system: 60_000, result: 9000 }), 6, options));
    },
    [0.97, "account-changed"],
    [0.92, "provider-miss"],
  ],
  [
    "hypotheses LEAST_EXPLAINED",
    (chance) => {
      const run = play(house(), 4 + chance, (i) => ({
        headers: { "x-api-key": `a-key-that-is-long-enough-${Math.min(i, 3)}` },
        scope: `${i}`,
      }));
      return causesOf(run.report().requests[1]).join();
    },
    [2, "account-changed"],
    [3, "provider-miss"],
  ],
  [
    "cache-pinned LEAST_MISSES",
    (misses) =>
      causes(
        play(scenario("chat", { model: "claude-sonnet-4-6" }), 1 + misses, (i) => ({
          extra: { chat_completion_source: "claude" },
          usage: reading(() => i && 2000),
        })),
      ),
    [1, "unexplained"],
    [2, "breakpoint-misplaced"],
  ],
  [
    "needs-markers LEAST_MISSES",
    (misses) =>
      causes(
        play(house({ model: "qwen/qwen3-max" }), 1 + misses, () => ({
          url: "https://openrouter.ai/api/v1/chat/completions",
          usage: NOTHING,
        })),
      ),
    [1, "provider-miss"],
    [2, "no-breakpoint"],
  ],
  ...[
    ["LEAST_MISSES", (misses) => [4, misses, 0], 1, 2],
    ["LEAST_SHARE", (requests) => [requests, 2, 0], 9, 8],
    ["MOST_READ", (share) => [4, 2, share], 0.12, 0.08],
  ].map(([name, sessionOf, silent, found]) => [
    `routing-key-missing ${name}`,
    (value) => {
      const [requests, misses, share] = sessionOf(value);
      const options = (i) => ({
        url: "https://api.x.ai/v1/chat/completions",
        usage: i >= requests - misses ? reading((read) => Math.round(read * share)) : undefined,
      });
      return causes(play(house(), requests, options));
    },
    [silent, "provider-miss"],
    [found, "routing-key-missing"],
  ]),
  [
    "breakpoint-ignored LARGEST_MINIMUM",
    (system) =>
      causes(
        play(scenario("anthropic", { model: "claude-of-our-own", system, tools: 0, result: 100 }), 3, () => ({
          url: "https://llm.example.com/v1/messages",
          usage: NOTHING,
        })),
      ),
    [15_000, "provider-miss"],
    [19_000, "breakpoint-ignored"],
  ],
  [
    "provider-miss MOST_OF_IT",
    (share) =>
      last(
        play(house(), 4, (i) => ({ usage: i === 3 ? reading((read) => Math.round(read * share)) : undefined })),
      ).causes[0].fix.includes("block size"),
    [0.78, false],
    [0.86, true],
  ],
  [
    "parents MIN_SHARE",
    (shared) =>
      locally([words(shared), words(20_000, 1)], [words(shared), writer(2).hex(20_000 - shared)]).requests[1].parent,
    [1800, null],
    [2200, 0],
  ],
  [
    "parents NOISE",
    (longer) => {
      const extra = words(longer, 5);
      return locally([SYSTEM, `${A}${extra} one`], [SYSTEM, `${A} two`], [SYSTEM, `${A}${extra} six`]).requests[2]
        .parent;
    },
    [30, 1],
    [120, 0],
  ],
  [
    "branch CHANCE_WEIGHT",
    (shared) =>
      locally([SYSTEM, A, words(shared), "Why?"], [SYSTEM, writer(3).hex(1200), words(shared), "How so, then?"])
        .requests[1].change.branch,
    [150, true],
    [250, false],
  ],
  [
    "branch LONG_NOTE_WEIGHT",
    (length) =>
      causesOf(
        locally([SYSTEM, A, "", `${words(length)} One.`], [SYSTEM, A, "Done.", "More.", "", `${words(length)} Two.`])
          .requests[1],
      ).join(),
    [3900, ""],
    [4300, "moving-injection"],
  ],
  [
    "branch UNCHANGED",
    (share) => {
      const note = (seed) => words(20_000 * share) + writer(seed).hex(20_000 * (1 - share));
      return causesOf(locally([SYSTEM, A, "", note(1)], [SYSTEM, A, "Done.", "More.", "", note(2)]).requests[1]).join();
    },
    [0.85, ""],
    [0.95, "moving-injection"],
  ],
  [
    "compaction MIN_SUMMARY",
    (length) => last(compacted({ kept: 0, summary: `Summary of the chat: ${words(length)}`.slice(0, length) })).thread,
    [95, "B"],
    [105, "A"],
  ],
  [
    "compaction OPENING",
    (lead) => last(compacted({ kept: 0, summary: `${words(lead)} Summary of the chat.` })).thread,
    [270, "A"],
    [310, "B"],
  ],
  [
    "compaction KEPT_HEAD",
    (pinned) => causes(compacted({ pinned, gone: 5, summary: `Summary: ${words(300)}` })),
    [3, "history-compacted"],
    [4, "history-edited"],
  ],
  [
    "compaction LEAST_GONE.withNoWord",
    (gone) => causes(compacted({ gone, summary: writer(3).hex(200) })) === "history-compacted",
    [2, false],
    [3, true],
  ],
  [
    "compaction LEAST_GONE.withNoneKept",
    (turns) => {
      const run = talk(house(), turns);
      return last(
        run.send({ url: GATEWAY, chat: { ...run.chat, messages: [user(`Summary of the chat: ${words(200)}`)] } }),
      ).thread;
    },
    [2, "B"],
    [3, "A"],
  ],
  [
    "alignment MOSTLY",
    (share) => {
      const run = play(house({ system: 20_000 }), 3, () => ({}));
      const { system } = run.chat;
      run.chat.system = system.slice(0, share * system.length) + writer(3).hex((1 - share) * system.length);
      return new Set(
        run
          .turn({ url: GATEWAY })
          .report()
          .requests.map(({ agent }) => agent),
      ).size;
    },
    [0.45, 2],
    [0.55, 1],
  ],
  [
    "similarity PASSAGE",
    (kept) => {
      const run = house();
      for (const lines of [
        [writer(1).hex(1500), words(kept)],
        [words(kept), B],
      ])
        run.send({
          url: GATEWAY,
          chat: { ...run.chat, messages: [user([SYSTEM, ...lines].join("\n"))] },
          usage: NOTHING,
        });
      return causes(run) === "history-trimmed";
    },
    [180, false],
    [300, true],
  ],
  [
    "spans LONGEST_VALUE",
    (length) =>
      causesOf(
        locally(...[1, 2].map((seed) => [`Trace ${writer(seed).hex(length)}\n${SYSTEM}`, A, B, C])).requests[1],
      ).join(),
    [64, "volatile-value"],
    [140, "system-edited"],
  ],
  [
    "side-calls OPENING",
    (lead) => {
      const run = talk(house(), 3);
      return last(
        run.send({
          url: GATEWAY,
          chat: {
            ...run.chat,
            tools: [],
            system: "",
            messages: [user(`${words(lead)}. Write a title for this chat.`)],
          },
        }),
      ).agent;
    },
    [360, "title"],
    [400, "side call 1"],
  ],
  [
    "replay LEAST_ALIKE",
    (share) => {
      const answer = words(4000);
      const sent = writer(3).hex(4000 * (1 - share)) + answer.slice(4000 * (1 - share));
      const first = [{ role: "user", content: SYSTEM }];
      const bodies = [first, [...first, { role: "assistant", content: sent }, { role: "user", content: "Why?" }]].map(
        (messages) => ({ messages }),
      );
      return reportOf(servedLocally(bodies, () => ({ content: answer }))).requests[1].verdict;
    },
    [0.75, "hit"],
    [0.85, "miss"],
  ],
  ...[
    ["LEAST_READS", (reads) => [reads, 1024], 3, 4],
    ["BLOCK", (step) => [4, step], 1000, 1008],
  ].map(([name, sessionOf, few, enough]) => [
    `habits ${name}`,
    (value) => {
      const [reads, step] = sessionOf(value);
      const usage = (i) => () => ({
        read: i && (i + 1) * step,
        uncached: (i + 2) * step + 500 - (i && (i + 1) * step),
      });
      return play(house({ result: 4000 }), reads + 1, (i) => ({ usage: usage(i) })).report().totals.misses > 0;
    },
    [few, true],
    [enough, false],
  ]),
  ...[
    ["MOST_OVERHEAD", 100, 3800, 4200],
    ["MOST_DENSE", 8000, 13_000, 15_500],
  ].map(([name, system, dense, hidden]) => [
    `tokens ${name}`,
    (surplus) =>
      has(
        house({ tools: 0, system }).send({ url: GATEWAY, usage: ({ uncached }) => ({ uncached: uncached + surplus }) }),
        "hidden-prompt",
      ),
    [dense, false],
    [hidden, true],
  ]),
  [
    "relays TELLING_LENGTH",
    (length) => {
      const question = words(length).replace(/ /g, "_");
      const [browser, server] = [
        [question, "http://localhost:3000/api/chat"],
        [`About ${question} and more`, GATEWAY],
      ].map(
        ([text, url]) =>
          house().send({ url, chat: { model: "m", tools: [], system: "", messages: [user(text)] } }).entries[0],
      );
      return reportOf([browser, { ...server, _source: "server" }]).relayed;
    },
    [23, 0],
    [24, 1],
  ],
  [
    "relays SLACK_MS",
    (late) => {
      const [browser, server] = [
        ["http://localhost:3000/api/chat", 0],
        [GATEWAY, 1500 + late],
      ].map(([url, pause]) => house().send({ url, pause }).entries[0]);
      return reportOf([browser, { ...server, _source: "server" }]).relayed;
    },
    [900, 1],
    [1100, 0],
  ],
  [
    "agents MOST_AGENTS_APART",
    (agents) => {
      const runs = Array.from({ length: agents }, (_, seed) =>
        play(house({ seed: seed + 1, system: 5000 }), 2, (i, run) => ({ chat: FAULTS.clock(run.chat, i) })),
      );
      return reportOf(runs.flatMap(({ entries }) => entries)).findings.filter(({ cause }) => cause === "volatile-value")
        .length;
    },
    [4, 4],
    [5, 1],
  ],
  [
    "problems MOST_REWRITES",
    (rewrites) => {
      const run = scenario("anthropic", { result: 6000 }).send();
      for (let i = 0; i < 11 - rewrites; i++) {
        run.talk().send();
        if (i >= rewrites) continue;
        run.chat.messages.at(-1).text = run.text.hex(300);
        run.send();
      }
      return run.report().findings.some(({ fix }) => fix.includes("a user who rewrites"));
    },
    [3, true],
    [4, false],
  ],
  [
    "problems LARGE_CUT",
    (messages) => {
      const run = talk(house(), 12);
      run.chat.messages.splice(0, messages);
      return talk(run.talk(), 3)
        .report()
        .findings.some(({ fix }) => fix.includes("is cut in large steps"));
    },
    [4, false],
    [8, true],
  ],
  [
    "search LEAST_SAVING",
    (output) =>
      kindOf(
        play(scenario("chat"), 2, (i, run) => ({
          url: "https://api.openai.com/v1/chat/completions",
          chat: FAULTS.clock(run.chat, i),
          usage: () => ({ output }),
        })),
        "volatile-value",
      ),
    [100_000, "fix"],
    [400_000, "unavoidable"],
  ],
  [
    "search LEAST_UNBLAMED_SAVING",
    (output) =>
      has(
        onClaude(
          8,
          (_, { chat }) => ({
            chat: { ...chat, messages: chat.messages.slice(-5) },
            marks: (all) => [all],
            usage: () => ({ output }),
          }),
          "talk",
        ),
        "better-breakpoints",
      ),
    [8000, true],
    [25_000, false],
  ],
  [
    "lifetime MIN_REQUESTS",
    (turns) =>
      has(
        onClaude(turns, () => ({ long: true })),
        "lifetime-too-long",
      ),
    [3, false],
    [4, true],
  ],
  [
    "fixed-text-first LEAST_NOTES",
    (notes) =>
      has(
        play(
          house(),
          notes + 1,
          (_, { chat, text }) => ({
            chat: { ...chat, messages: [...chat.messages, user(`${SYSTEM}\n${text.hex(900)}`)] },
          }),
          "talk",
        ),
        "fixed-text-last",
      ),
    [2, false],
    [3, true],
  ],
  ["volatile CONTEXT", (gap) => kindBetween(`turn${" ".repeat(gap)}`, "7", "8"), [20, "counter"], [40, null]],
  ["volatile MONTH_BEFORE", (gap) => kindBetween(`May${" ".repeat(gap)}`, "7", "8"), [10, "date"], [20, null]],
  [
    "volatile LONGEST_VALUE",
    (length) => kindBetween("id: ", writer(1).hex(length), writer(2).hex(length)),
    [128, "id"],
    [129, null],
  ],
  [
    "volatile LEAST_DIFFERING",
    (count) => kindBetween("", "a1b1c1d1e1", "x2y2".slice(0, count) + "a1b1c1d1e1".slice(count)),
    [3, null],
    [4, "id"],
  ],
  [
    "spans MAX_EDITS",
    (count) => spansOf(numberedLines(count, "old"), numberedLines(count, "new")).length,
    [90, 90],
    [110, 1],
  ],
  [
    "spans MAX_REWRITTEN",
    (kept) => spansOf(`a ${words(20_000)} a`, `b ${words(20_000)} b`, kept).length,
    [0.7, 2],
    [0.5, 1],
  ],
  [
    "harmless MOST_DATE_WORDS",
    (count) => harmlessPart(Array(count).fill("12").join(" "), "volatile") !== undefined,
    [6, true],
    [7, false],
  ],
  [
    "tokens LEAST_GROWTH_WEIGHT",
    (length) => {
      // Behind an app's server, with one token for each byte: is the text dense, or is a part hidden?
      const run = scenario("chat", { tools: 0 });
      const send = () => {
        const size = run.chat.system.length + run.chat.messages.reduce((sum, { text }) => sum + text.length + 12, 12);
        run.send({ extra: { chat_id: "1" }, usage: () => ({ read: 0, uncached: size }) });
      };
      run.chat = { ...run.chat, system: words(4000), messages: [user("Hi")] };
      send();
      run.chat.messages.push({ role: "assistant", text: "Yes?" }, user(words(length)));
      send();
      return analysisOf(run.entries).blocks("1")[0].start > 0;
    },
    [100, true],
    [300, false],
  ],
  [
    "what-if SIZE_ERROR",
    (system) => {
      const run = scenario("anthropic", { tools: 0, system });
      for (let i = 0; i < 5; i++)
        run.send({ chat: { ...run.chat, messages: [user(words(300, i))] }, marks: (last) => [last] });
      return run.report().plan.steps.length;
    },
    [5000, 0],
    [6000, 1],
  ],
  [
    "choices MOST_PROBLEMS",
    (apps) => {
      const entries = Array.from({ length: apps }, (_, app) => {
        const run = scenario("chat", { seed: app + 1, start: START + app * 1e6 }).turns(2);
        return run.turn({
          scope: "other",
          extra: { [["verbosity", "reasoning_effort", "service_tier", "prompt_cache_key"][app % 4]]: "low" },
        }).entries;
      });
      return reportOf(entries.flat()).plan.steps.length;
    },
    [12, 12],
    [13, 12],
  ],
  [
    "statistics MIN_SAMPLES",
    (misses) => {
      const run = scenario("chat").turns(4).turns(misses, { usage: NOTHING });
      return reportOf(run.entries.map((entry) => ({ ...entry, _firstTokenMs: 300 }))).firstToken !== null;
    },
    [2, false],
    [3, true],
  ],
  [
    "low-hit-rate GOOD_RATE",
    (misses) =>
      has(
        scenario("chat")
          .turns(24 - misses)
          .turns(misses, { usage: NOTHING }),
        "low-hit-rate",
      ),
    [1, false],
    [3, true],
  ],
  [
    "unread-writes MIN_SHARE",
    (healthy) =>
      has(
        onClaude(healthy + 3, (i, { chat }) => ({ chat: FAULTS.clock(chat, Math.min(i, 2)) })),
        "unread-writes",
      ),
    [8, true],
    [30, false],
  ],
  [
    "expired LONG_ANSWER_MS",
    (time) => last(scenario("anthropic").turn({ time }).turn({ pause: 400_000 })).causes[0].what.includes("answering"),
    [29_000, false],
    [31_000, true],
  ],
  ...[
    ["static-boundary", 2],
    ["unread-writes", 2],
    ["write-only-run", 2],
    ["caching-lost-money", 2],
    ["low-hit-rate", 9],
  ].map(([pattern, few]) => [
    `requests for ${pattern}`,
    (turns) =>
      has(
        onClaude(turns, (i, { chat }) => ({ chat: FAULTS.clock(chat, i) })),
        pattern,
      ),
    [few, false],
    [few + 1, true],
  ]),
];

test.each(THRESHOLDS)("%s", (_, shown, ...sides) => {
  expect(sides.map(([value]) => [value, shown(value)])).toEqual(sides);
});

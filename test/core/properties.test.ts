import fc from "fast-check";
import { expect, test } from "vitest";
import { Analysis } from "../../src/core/analysis.ts";
import { Splitter } from "../../src/core/read/body/splitter.ts";
import { spansOf } from "../../src/core/relate/compare/spans.ts";
import { awkwardText, damaged, holds, respell } from "../support/properties.ts";
import { APIS, analysisOf, entryOf, exchangesOf, reportOf, scenario, writer } from "../support/scenario.ts";

const api = fc.constantFrom(...Object.keys(APIS));
const seed = fc.integer({ min: 1, max: 1e6 });

/** What may happen to an agent between two calls. */
const EVENTS = {
  grow: (run) => run.grow(),
  talk: (run) => run.talk(),
  shuffle: (run) => run.chat.tools.reverse(),
  edit: (run) => Object.assign(run.chat, { system: `${run.text.prose(30)}\n${run.chat.system}` }),
  trim: (run) => run.chat.messages.length > 3 && run.chat.messages.splice(1, 2),
  prune: (run) => Object.assign(run.text.pick(run.chat.messages), { text: "[cleared]" }),
  restart: (run) => Object.assign(run.chat, { messages: [{ role: "user", text: run.text.prose(900) }] }),
  pause: (run) => Object.assign(run, { now: run.now + 40 * 60_000 }),
  rush: (run) => Object.assign(run, { now: run.now - 9900 }),
};
const events = fc.array(fc.constantFrom(...Object.keys(EVENTS)), { minLength: 2, maxLength: 12 });

function play(apiName, seedValue, names, options = {}) {
  const run = scenario(apiName, { seed: seedValue }).send(options);
  for (const name of names) {
    EVENTS[name](run);
    run.send(options);
  }
  return run;
}

test("appending never gives a change", () =>
  holds(
    fc.property(
      api,
      fc.array(fc.tuple(fc.constantFrom("user", "assistant"), awkwardText()), { minLength: 1, maxLength: 8 }),
      (name, additions) => {
        const run = scenario(name, { tools: 1, system: 200 }).send();
        for (const [role, text] of additions) {
          run.chat.messages.push({ role, text });
          run.send();
        }
        const { requests } = run.report();
        expect(requests.map(({ change }) => change)).toEqual(requests.map(() => null));
        expect(requests.slice(1).map(({ parent }) => parent)).toEqual(additions.map((_, i) => i));
      },
    ),
  ));

test("re-spelling the JSON changes nothing but byte offsets", () =>
  holds(
    fc.property(api, seed, events, (name, seedValue, names) => {
      const { random } = writer(seedValue);
      const withoutBytes = (report) => JSON.stringify(report, (key, value) => (key === "byte" ? undefined : value));
      const respelled = play(name, seedValue, names, { spell: (body) => respell(body, random) }).report();
      expect(withoutBytes(respelled)).toBe(withoutBytes(play(name, seedValue, names).report()));
    }),
    20,
  ));

test("a planted edit is found at its exact byte", () =>
  holds(
    fc.property(
      api,
      seed,
      awkwardText(),
      fc.nat(4),
      fc.constantFrom("§", "𝄞", "\u0007"),
      (name, seedValue, lead, place, planted) => {
        const run = scenario(name, { seed: seedValue, tools: 2, system: 300, result: 300 }).grow().talk();
        const { tools, messages } = run.chat;
        const [holder, field] = [
          [tools[1], "description"],
          [run.chat, "system"],
          [messages[0], "text"],
          [messages[2], "text"],
          [messages[3], "text"],
        ][place];
        const original = holder[field];
        const { random } = writer(seedValue);
        for (const character of ["𝄢", planted]) {
          holder[field] = `${original.slice(0, 100).replace(/[\ud800-\udbff]$/, "")}${lead}${character}${original}`;
          run.send({ spell: (body) => respell(body, random) });
        }

        const { pointer, byte } = run.report({ quoting: "unmasked" }).requests[1].change;
        const body = run.entries[1].request.postData.text;
        const spelled = /^(\\ud834\\udd1e|\\u....|.)/su.exec(Buffer.from(body).subarray(byte).toString())[0];
        expect(JSON.parse(`"${spelled}"`)).toBe(planted);
        expect(
          pointer
            .split("/")
            .slice(1)
            .reduce((value, key) => value[key], JSON.parse(body)),
        ).toBe(holder[field]);
      },
    ),
  ));

test("one request at a time, in any order, equals all at once", () =>
  holds(
    fc.property(api, seed, events, (name, seedValue, names) => {
      const { entries } = play(name, seedValue, names);
      const { random } = writer(seedValue);
      const analysis = new Analysis();
      let shown = [];
      for (const exchange of exchangesOf(entries).sort(() => random() - 0.5)) {
        analysis.add(exchange);
        const { from, rows } = analysis.takeRows();
        shown = [...shown.slice(0, from), ...rows];
      }
      const whole = reportOf(entries, { quoting: "unmasked" });
      expect(shown).toEqual(whole.requests);
      expect(analysis.report("unmasked")).toEqual(whole);
    }),
    40,
  ));

test("a request that finishes after hundreds of later ones still takes its place", () => {
  const { entries } = scenario("chat", { result: 20 }).turns(200);
  const [first, ...rest] = exchangesOf(entries);
  const analysis = new Analysis();
  for (const exchange of rest) analysis.add(exchange);
  analysis.takeRows();
  analysis.add(first);
  expect(analysis.takeRows()).toEqual({ from: 0, rows: reportOf(entries).requests });
});

test("whatever happens, the figures are consistent and every miss has a true cause", () =>
  holds(
    fc.property(api, seed, events, (name, seedValue, names) => {
      const { requests, findings, totals } = play(name, seedValue, names).report();
      for (const { verdict, causes, lostTokens, usage, caveats } of requests) {
        expect(caveats).toEqual([]);
        expect(lostTokens > 0).toBe(verdict === "miss");
        expect(causes.length > 0).toBe(verdict === "miss" || verdict === "uncacheable");
        expect(lostTokens).toBeLessThanOrEqual(usage.uncached + usage.write);
        // The simulated provider never misses on its own.
        expect(causes.map(({ id }) => id)).not.toContain("provider-miss");
      }
      expect(findings.reduce((sum, finding) => sum + (finding.lostTokens ?? 0), 0)).toBe(totals.lostTokens);
      expect(JSON.parse(JSON.stringify(totals))).toEqual(totals);
    }),
    80,
  ));

test("a comparison of any two requests accounts for every block of both", () =>
  holds(
    fc.property(api, seed, events, fc.nat(), fc.nat(), (name, seedValue, names, a, b) => {
      const { entries } = play(name, seedValue, names);
      const { before, after, steps, rawByte } = analysisOf(entries).compare(
        String(a % entries.length),
        String(b % entries.length),
      );
      const [sent, other] = [a, b].map((index) => Buffer.from(entries[index % entries.length].request.postData.text));
      expect(rawByte ?? -1).toBe(sent.findIndex((byte, i) => byte !== other[i]));
      expect(steps.flatMap((step) => step.after ?? [])).toEqual([...after.keys()]);
      expect(steps.flatMap((step) => step.before ?? []).sort((x, y) => x - y)).toEqual([...before.keys()]);
    }),
    40,
  ));

test("spans turn one text into the other", () =>
  holds(
    fc.property(awkwardText(), awkwardText(), awkwardText(), (shared, a, b) => {
      const [before, after] = [shared + a + shared, shared + b + shared];
      const patched = spansOf(before, after).reduceRight(
        (text, span) => text.slice(0, span.before[0]) + after.slice(...span.after) + text.slice(span.before[1]),
        before,
      );
      expect(patched).toBe(after);
    }),
    500,
  ));

test("two unrelated texts of 10 MB are compared", () => {
  const run = scenario("chat");
  for (const text of [run.text.prose(1e7), run.text.code(1e7)]) {
    run.entries.push(
      entryOf({ url: APIS.chat.url(), body: APIS.chat.body({ ...run.chat, system: text }), response: "{}" }),
    );
  }
  const { steps } = analysisOf(run.entries).compare("1", "0");
  expect(steps.find(({ type }) => type === "edited").spans).toHaveLength(1);
});

test("the splitter gives back any text, and splits any JSON object as JSON.parse reads it", () => {
  const splitter = new Splitter();
  const body = JSON.stringify({
    model: "m",
    messages: [{ role: "user", content: 'a"b\\' }, [1, 2], 12, null],
    n: 10,
    tools: [],
  });
  holds(
    fc.property(damaged(body), (text) => String(splitter.split(text).text()) === text),
    1000,
  );
  holds(
    fc.property(
      fc.dictionary(fc.stringMatching(/^[a-c]{1,2}$/), fc.jsonValue({ maxDepth: 3 })),
      fc.nat(2),
      (object, indent) => {
        const text = JSON.stringify(object, null, indent);
        const split = splitter.split(text);
        expect([split.flaw, String(split.text())]).toEqual([null, text]);
        for (const [key, value] of Object.entries(JSON.parse(text)))
          expect(split.value(key)).toEqual(value ?? undefined);
      },
    ),
    500,
  );
});

test.each(Object.keys(APIS))("a damaged %s request or response spoils no other request", (name) => {
  const { entries } = scenario(name, { tools: 1, system: 60, result: 30, stream: true }).turns(3);
  const [{ usage }] = reportOf(entries).requests;
  const { request, response } = entries[1];
  holds(
    fc.property(
      fc.oneof(damaged(request.postData.text), fc.constant(request.postData.text)),
      damaged(response.content.text),
      (body, answer) => {
        const report = reportOf(
          entries.with(1, {
            ...entries[1],
            request: { ...request, postData: { text: body } },
            response: { ...response, content: { text: answer } },
          }),
        );
        expect(report.requests[0].usage).toEqual(usage);
        expect(report.requests.at(-1).entry).toBe(2);
        for (const count of report.requests.flatMap((row) => Object.values(row.usage ?? {})))
          expect(Number.isSafeInteger(count) && count >= 0).toBe(true);
        expect(report.requests.flatMap(({ caveats }) => caveats)).not.toContain("analysis-failed");
      },
    ),
    150,
  );
});

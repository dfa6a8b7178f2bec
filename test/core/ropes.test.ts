import fc from "fast-check";
import { expect, test } from "vitest";
import { ChunkTable } from "../../src/capture/chunks.ts";
import { maskCredentials } from "../../src/capture/secrets/mask.ts";
import { Analysis } from "../../src/core/analysis.ts";
import { measure } from "../../src/core/common/measure.ts";
import { Chunk, partOf, Rope } from "../../src/core/common/rope.ts";
import { commonPrefix, commonSuffix } from "../../src/core/common/text.ts";
import { Splitter } from "../../src/core/read/body/splitter.ts";
import { spansOf } from "../../src/core/relate/compare/spans.ts";
import { awkwardText, damaged, holds, respell } from "../support/properties.ts";
import { APIS, entryOf, exchangesOf, scenario, writer } from "../support/scenario.ts";

const sizes = (most) => fc.array(fc.integer({ min: 1, max: most }), { minLength: 1, maxLength: 9 });

/** The text in chunks of these sizes in turn, even inside a character or an escape. */
function ropeOf(text, lengths) {
  const chunks = [];
  for (let at = 0; at < text.length; at += chunks.at(-1).text.length)
    chunks.push(new Chunk(text.slice(at, at + lengths[chunks.length % lengths.length])));
  return new Rope(chunks);
}

test("a rope is measured, sliced and compared as its text is", () =>
  holds(
    fc.property(
      awkwardText(),
      awkwardText(9),
      awkwardText(9),
      awkwardText(),
      sizes(7),
      sizes(7),
      (start, x, y, end, one, other) => {
        const [a, b] = [start + x + end, start + y + end];
        const [left, right] = [ropeOf(a, one), ropeOf(b, other)];
        expect(measure(left)).toEqual({ id: measure(a).id, bytes: Buffer.byteLength(a) });
        expect(measure(a).id === measure(b).id).toBe(a === b);
        expect([commonPrefix(left, right), commonSuffix(left, b, 2)]).toEqual([
          commonPrefix(a, b),
          commonSuffix(a, b, 2),
        ]);
        expect([left.slice(3, 20), left.slice(-5), String(partOf(left, 2))]).toEqual([
          a.slice(3, 20),
          a.slice(-5),
          a.slice(2),
        ]);
      },
    ),
    300,
  ));

test("a body splits alike wherever its chunks end, damaged or not", () => {
  const body = JSON.stringify(
    { model: "m", tools: [], messages: [{ content: 'a"b\\\u0001\\' }, [1], 12, "x"], n: 10 },
    null,
    1,
  );
  const shape = ({ pieces, members, flaw, tail }) => [
    pieces.map(({ lead, value }) => [lead, String(value)]),
    members,
    flaw,
    String(tail),
  ];
  holds(
    fc.property(fc.oneof(fc.constant(body), damaged(body)), sizes(9), (text, lengths) => {
      expect(shape(new Splitter().split(ropeOf(text, lengths)))).toEqual(shape(new Splitter().split(text)));
    }),
    500,
  );
});

test("a session gives the same report wherever its chunks end", () =>
  holds(
    fc.property(fc.constantFrom(...Object.keys(APIS)), fc.nat(), fc.nat(6999), sizes(900), (api, seed, at, lengths) => {
      const run = scenario(api, { seed, result: 9000 });
      const random = () => run.text.below(1000) / 1000;
      for (let i = 0; i < 3; i++) {
        const { system } = run.chat;
        run.chat.system = `${system.slice(0, at).toWellFormed()} ${run.text.word()} 10:0${i}:00 ${system.slice(at).toWellFormed()}`;
        run.turn({ spell: (body) => respell(body, random, true) });
      }
      const reportWith = (cut) => {
        const analysis = new Analysis();
        for (const exchange of exchangesOf(run.entries))
          analysis.add({ ...exchange, body: cut(String(exchange.body)) });
        return analysis.report("unmasked");
      };
      expect(reportWith((text) => ropeOf(text, lengths))).toEqual(reportWith(String));
    }),
    20,
  ));

test("two changes far apart in a long text are found without the text between them", () => {
  const table = new ChunkTable();
  const document = writer(1).prose(400_000);
  const [before, after] = ["10:00:00 A", "10:00:20 B"].map(
    (mark) => `At ${mark.slice(0, 8)}\n${document}\nQuestion ${mark.at(-1)}?`,
  );
  const spans = spansOf(table.ropeOf(before), table.ropeOf(after));
  expect(spans.map((span) => after.slice(...span.after))).toEqual(["10:00:20", "B"]);
});

test("text that comes again, even shifted, is new only near its ends", () => {
  const table = new ChunkTable();
  const document = writer(2).code(200_000);
  const known = new Set(table.ropeOf(`One ${document}.`).chunks);
  expect(table.ropeOf(`And another ${document}!`).chunks.filter((chunk) => !known.has(chunk)).length).toBeLessThan(5);
});

const random = (length) => writer(length).hex(length);
const SECRETS = [
  `sk-ant-${random(90)}`,
  `password: "${random(3000)}"`,
  `{"api_key":"${random(30)}"}`,
  `https://ada:${random(200)}@example.com`,
  `eyJ${random(36)}.eyJ${random(2500)}.${random(43)}`,
  `eyJ${random(2000)}.eyJ${random(50)}.${random(43)}`,
  `-----BEGIN PRIVATE KEY-----\n${`${random(64)}\n`.repeat(50)}-----END`,
];

test("a credential is masked in a long text as in a short one, wherever it stands among the chunks", () => {
  const prose = writer(3)
    .prose(60_000)
    .replace(/[^ -~]/g, "");
  holds(
    fc.property(fc.constantFrom(...SECRETS), fc.nat(prose.length), (secret, at) => {
      const bodies = [prose, `${prose.slice(0, at)} ${secret} ${prose.slice(at)}`].map((content) =>
        JSON.stringify({ model: "m", messages: [{ role: "user", content }] }),
      );
      const [, { body }] = exchangesOf(bodies.map((body) => entryOf({ url: APIS.chat.url(), body, response: {} })));
      expect(String(body)).not.toBe(bodies[1]);
      expect(String(body)).toBe(maskCredentials(bodies[1], []));
    }),
    150,
  );
});

test("passages keep their chunks in any order, and short lines make no short chunks", () => {
  const table = new ChunkTable();
  const text = writer(4);
  const passages = Array.from({ length: 20 }, () => text.prose(2000));
  const chunksIn = (parts) => table.ropeOf(JSON.stringify(parts.join("\n\n"))).chunks;
  const known = new Set(chunksIn(passages));
  expect(chunksIn(passages.toReversed()).filter((chunk) => !known.has(chunk)).length).toBeLessThan(10);
  const column = Array.from({ length: 20_000 }, () => text.below(1e6)).join("\n");
  expect(chunksIn([column]).length).toBeLessThan(column.length / 400);
});

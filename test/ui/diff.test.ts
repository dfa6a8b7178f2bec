import fc from "fast-check";
import { expect, test } from "vitest";
import { reveal } from "../../src/core/present/invisible.ts";
import { spansOf } from "../../src/core/relate/compare/spans.ts";
import { piecesOf } from "../../src/ui/details/diff/pieces.ts";
import { find } from "../../src/ui/text/find.ts";

const block = (text, section = "system") => ({ section, kind: "text", role: "", name: null, text, images: [] });

const piecesOfEdit = (before, after) =>
  piecesOf({
    before: [block(before)],
    after: [block(after)],
    steps: [{ type: "edited", before: 0, after: 0, caret: 0, spans: spansOf(before, after) }],
  });

/** What one side of the diff draws, with every fold opened. */
const drawn = (pieces, side) =>
  pieces
    .map((piece) => (piece.type === "edit" ? piece[side] : { ...piece, ...piece.block }))
    .flatMap(({ text, range }) => (range ? text.slice(...range) : []));

test("a change shows its line and one line on each side, and the rest is folded", () => {
  const lines = Array.from({ length: 40 }, (_, i) => `Rule ${i} of the ledger.`);
  const pieces = piecesOfEdit(lines.with(20, "Time: 10:00:00").join("\n"), lines.with(20, "Time: 10:01:12").join("\n"));
  expect(pieces.map(({ type }) => type)).toEqual(["heading", "folded", "context", "edit", "context", "folded"]);
  expect(drawn(pieces, "after").slice(1, 4)).toEqual([lines[19], "Time: 10:01:12", lines[21]]);
  const { text, marks } = pieces[3].before;
  expect(marks.map((mark) => text.slice(...mark))).toEqual(["10:00:00"]);
});

test("with its folds opened, each side of the diff is its whole text, and no character is split", () => {
  const word = fc.constantFrom(
    "ledger ",
    "缓存",
    "🙂",
    "\n",
    "\n\n",
    "10:00:00 ",
    " ",
    "é".repeat(70),
    "🙂".repeat(77),
  );
  const parts = fc.array(
    fc.oneof(
      { weight: 6, arbitrary: word.map((same) => [same, same]) },
      fc.tuple(word, fc.oneof(word, fc.constant(""))),
    ),
    { maxLength: 60, size: "max" },
  );
  fc.assert(
    fc.property(parts, fc.boolean(), (pairs, swap) => {
      const [before, after] = (swap ? [1, 0] : [0, 1]).map((side) => pairs.map((pair) => pair[side]).join(""));
      fc.pre(before !== after);
      const pieces = piecesOfEdit(before, after);
      for (const [side, text] of Object.entries({ before, after })) {
        // A line break between two pieces is drawn by their being apart.
        expect(drawn(pieces, side).join("").replaceAll("\n", "")).toBe(text.replaceAll("\n", ""));
        expect(drawn(pieces, side).every((part) => part.isWellFormed())).toBe(true);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a move is counted within its own section", () => {
  const [tool, first, second] = [block("t", "tools"), block("1", "messages"), block("2", "messages")];
  const steps = [
    { type: "same", before: 0, after: 0 },
    { type: "moved", before: 2, after: 1 },
    { type: "same", before: 1, after: 2 },
  ];
  const pieces = piecesOf({ before: [tool, first, second], after: [tool, second, first], steps });
  expect(pieces[1]).toEqual({ type: "moved", moves: [{ block: second, from: 2, to: 1 }] });
});

test.each([
  ["a\u00a0b\u200bc\ufeff", false, "a⟨U+00A0⟩b⟨U+200B⟩c⟨U+FEFF⟩"],
  ["a b\r\n\tc", false, "a b␍\n\tc"],
  ["a b  c\r\n\t ", true, "a b··c␍↵\n→·"],
  ["cafe\u0301", true, "cafe⟨U+0301⟩"],
  ["\u202eevil\u001b", false, "⟨U+202E⟩evil⟨U+001B⟩"],
  ["👩‍👩‍👧 ❤️ 缓存 हिन्दी", true, "👩‍👩‍👧 ❤️ 缓存 हिन्दी"],
])("%j (changed: %s) is drawn as %j", (text, changed, expected) => {
  expect(reveal(text, changed).join("")).toBe(expected);
});

test("find takes its query as plain text, in any case, at true offsets", () => {
  expect(find("İİ a.c ABC A.C", "a.c")).toEqual([
    [3, 6],
    [11, 14],
  ]);
  fc.assert(
    fc.property(fc.string({ unit: "binary", minLength: 1 }), fc.string({ minLength: 1 }), (rare, ascii) => {
      for (const query of [rare, ascii]) expect(find(query, query)).toEqual([[0, query.length]]);
    }),
    { seed: 1 },
  );
});

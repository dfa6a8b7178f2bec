import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonPieces } from "../../src/ui/plan/json-pieces.ts";
import { diffJson, diffOfStep } from "../../src/worker/step-diff.ts";
import { prose } from "./captures.ts";

const diff = (before, after) => diffJson(JSON.stringify(before), JSON.stringify(after));
const changes = (parts) => parts.filter((part) => "place" in part);
const message = (seed, fields = {}) => ({ role: "user", content: [{ type: "text", text: prose(seed, 3), ...fields }] });
const MARKER = { cache_control: { type: "ephemeral" } };

test("restored turns and a moved breakpoint are separate changes, each in its place", () => {
  const before = { messages: [message(3), message(4, MARKER), message(5)] };
  const after = { messages: [message(1), message(2), message(3), message(4), message(5, MARKER)] };
  expect(changes(diff(before, after)).map(({ place, before, after }) => [place, !!before, !!after])).toEqual([
    ["/messages/0", false, true],
    ["/messages/1/content/0/cache_control", true, false],
    ["/messages/4/content/0/cache_control", false, true],
  ]);
});

test("a line that leaves a long text is marked whole, also when the text becomes a list of blocks", () => {
  const [head, tail] = [prose(1, 4000), prose(2, 4000)];
  const marked = (after) =>
    changes(diff({ system: `${head}\nNow: 10:00\n${tail}` }, { system: after })).flatMap(({ before, spans }) =>
      spans.flatMap((span) => before.slice(...span.before) || []),
    );
  expect(marked(`${head}\n${tail}`)).toEqual(["Now: 10:00\\n"]);
  const inList = marked([{ type: "text", text: `${head}\n${tail}`, ...MARKER }]).join("");
  expect(inList).toContain("Now: 10:00");
  expect(inList.length).toBeLessThan(200);
});

test("a header that a step sets comes before the body", () => {
  const request = { id: "1", body: "{}", headers: {} };
  const sent = { requestHeaders: { accept: "*/*" }, gaps: [], timing: {} };
  const { parts } = diffOfStep({ number: 1, before: request, after: { ...request, betas: ["new"] } }, sent);
  expect(changes(parts)).toMatchObject([{ place: "headers/anthropic-beta", after: '  "anthropic-beta": "new"' }]);
});

test("with its folds opened, each side of the diff is its whole request", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(1, null, "a", "b\n🙂", prose(1, 5), prose(1, 6)),
      fc.array(tie("value"), { maxLength: 4 }),
      fc.dictionary(fc.constantFrom("x", "y", "z"), tie("value")),
    ),
  }));
  // The commas of unchanged lines are those of the later request.
  const bare = (text) => text.replace(/[\n,]/g, "");
  fc.assert(
    fc.property(fc.array(value), fc.array(value), (before, after) => {
      const pieces = jsonPieces(diff(before, after));
      for (const [side, json] of Object.entries({ before, after })) {
        const drawn = pieces.map((piece) => {
          const { text = piece[side] ?? "", range = [] } = piece.type === "edit" ? piece[side] : piece;
          return text.slice(...range);
        });
        expect(bare(drawn.join(""))).toBe(bare(JSON.stringify(json, null, 2)));
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

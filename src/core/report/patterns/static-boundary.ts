import { groupBy, nth } from "../../common/lists.ts";
import { count, percent } from "../../common/words.ts";
import { exampleOf } from "../../explain/cause.ts";
import { pointer } from "../../read/body/body.ts";
import { placeText } from "../quoting.ts";
import { type Pattern, patternFinding } from "./pattern.ts";

/** One edit is an event; a boundary needs the same system prompt to vary again and again. */
const MIN_CHANGES = 2;

export const staticBoundary: Pattern = (session, quoting) => {
  const changes = session.flatMap((judged) => {
    // Two agents have two system prompts, and neither varies.
    const { agent, parent } = judged.turn;
    const fault =
      agent === parent?.agent ? judged.faults.find(({ edits }) => edits?.[0]?.section === "system") : undefined;
    const example = fault && exampleOf(judged, fault);
    return example ? { judged, fault, example } : [];
  });
  const [seen] = [
    ...groupBy(changes, ({ example, judged }) => `${judged.agent} ${pointer(example.path)}`).values(),
  ].sort((a, b) => b.length - a.length);
  if (!seen || seen.length < MIN_CHANGES) return [];

  const { judged, fault, example } = seen.reduce((earliest, change) =>
    change.fault.position < earliest.fault.position ? change : earliest,
  );
  const { prompt, tokens, call } = judged.turn;
  const [start, end] = [nth(tokens.at, prompt.toolsEnd), nth(tokens.at, prompt.systemEnd)];
  const steady = Math.max(0, fault.position - start);
  const breakpoints = call.rules.entries === "breakpoints" ? call.rules.breakpoints?.name : undefined;
  return [
    patternFinding(
      "static-boundary",
      seen.map((change) => change.judged),
      {
        title: "Where the system prompt starts to vary",
        what: `The first ≈ ${count(steady)} tokens of the system prompt (${percent(steady / (end - start || 1))}) never changed; ≈ ${count(Math.max(0, end - fault.position))} stand behind the first value that does.`,
        fix: breakpoints
          ? `Keep the fixed text in one block with ${breakpoints} at its end, put a second one on the last message, and send what varies after that.`
          : "Move all fixed text ahead of this place, and send what varies at the end of the prompt.",
        example: { id: call.id, ...placeText(example, quoting) },
      },
    ),
  ];
};

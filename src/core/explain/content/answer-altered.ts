import type { CauseId } from "../../contract/report.ts";
import type { Replay } from "../../relate/replay.ts";
import type { Cause, Wording } from "../cause.ts";
import { defineCause } from "../cause.ts";

/** No request changed, but the server holds the answer as the model gave it. */
const answerAltered = (id: CauseId, differs: Replay["differs"], wording: Omit<Wording, "title">): Cause =>
  defineCause({
    id,
    family: "content",
    needs: "miss",
    remedies: ["replay-answer"],
    find: ({ turn, parent, read, shortfall }) =>
      turn.replay?.differs === differs && read > parent.tokens.total - shortfall
        ? { position: read, subject: "answer" }
        : undefined,
    describe: () => ({ title: "Answer replayed differently", ...wording }),
  });

export const argumentsAltered = answerAltered("key-order", "key-order", {
  what: "The model's last tool call is sent back with its keys in another order, so the server processes again what it had just generated.",
  fix: "Replay the arguments as the string that the model gave, without parsing and serialising them.",
});

export const textAltered = answerAltered("history-edited", "text", {
  what: "The model's last answer is sent back with changes, so the server processes again what it had just generated.",
  fix: "Replay the answer as the model gave it, and format a copy for display.",
});

import type { Draft, Item } from "../../simulate/draft.ts";
import { draftOf, sectionsOf, withSections } from "../../simulate/draft.ts";
import type { Hypothesis } from "./hypothesis.ts";
import { readsIf } from "./hypothesis.ts";

const isSystem = ({ block }: Item) => block.role === "system" || block.role === "developer";

/** `join` puts the moved messages among the tools and the system prompt. */
const hoisted = (join: (tools: Item[], system: Item[], moved: Item[]) => Item[]) => (draft: Draft) => {
  const [tools, system, messages] = sectionsOf(draft);
  return withSections(draft, [
    [],
    join(tools, system, messages.filter(isSystem)),
    messages.filter((item) => !isSystem(item)),
  ]);
};

export const systemHoisted: Hypothesis = {
  id: "system-hoisted",
  remedies: ["as-user"],
  predict: (trial) =>
    trial.open.some(({ turn }) => sectionsOf(draftOf(turn))[2].some(isSystem))
      ? [
          hoisted((tools, system, moved) => [...tools, ...system, ...moved]),
          hoisted((tools, system, moved) => [...system, ...moved, ...tools]),
          hoisted((tools, system, moved) => [...moved, ...tools, ...system]),
        ].map((seen) => readsIf(trial, seen))
      : [],
  describe: () => ({
    title: "System message moved to the front",
    what: "A system message was appended among the turns, and the reads show that a gateway or template moves it to the front, ahead of the history.",
    fix: "Send such notes as user messages, which stay where they are.",
  }),
};

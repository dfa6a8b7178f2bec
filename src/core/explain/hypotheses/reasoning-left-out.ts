import { sum } from "../../common/lists.ts";
import { keepReasoningAdvice } from "../../providers/rules.ts";
import { isFromUser } from "../../read/prompt/block.ts";
import type { Draft, Item } from "../../simulate/draft.ts";
import { sectionsOf, withSections } from "../../simulate/draft.ts";
import type { Hypothesis } from "./hypothesis.ts";
import { readsIf } from "./hypothesis.ts";

/** Without the reasoning that stands before the user's last message. The blocks up to there share its tokens, since the count is the provider's. */
function stripped(draft: Draft): Draft {
  const [tools, system, messages] = sectionsOf(draft);
  const question = messages.findLastIndex(({ block }) => isFromUser(block));
  const isLeftOut = ({ block }: Item, i: number) => block.kind === "reasoning" && i < question;
  const first = messages.findIndex(isLeftOut);
  if (first < 0) return draft;
  const kept = messages.filter((item, i) => i > first && i <= question && !isLeftOut(item, i));
  const scale = sum(messages.slice(first, question + 1), ({ tokens }) => tokens) / sum(kept, ({ tokens }) => tokens);
  return withSections(draft, [
    tools,
    system,
    [
      ...messages.slice(0, first),
      ...kept.map((item) => ({ ...item, tokens: item.tokens * scale })),
      ...messages.slice(question + 1),
    ],
  ]);
}

export const reasoningLeftOut: Hypothesis = {
  id: "reasoning-dropped",
  remedies: ["keep-setting"],
  predict: (trial) =>
    trial.open.some(({ turn }) => turn.prompt.blocks.some(({ kind }) => kind === "reasoning"))
      ? [readsIf(trial, stripped)]
      : [],
  // Kept reasoning is text that the model is not given today.
  details: ({ rules: { keepReasoning } }) => ({
    subject: "provider",
    ...(keepReasoning
      ? { setting: { path: keepReasoning[0], value: keepReasoning[1], safe: false } }
      : { remedies: [] }),
  }),
  describe: (_, { rules }) => ({
    title: "Reasoning stripped",
    what: "The request replays all reasoning, but the reads show that the host or its template leaves out what stands before the user's last message.",
    fix: keepReasoningAdvice(rules),
  }),
};

import { parseStrict } from "../../common/json/parse.ts";
import type { Node } from "../../common/json/tree.ts";
import { spellingOf } from "../../common/json/tree.ts";
import { nth } from "../../common/lists.ts";
import type { Block } from "../../read/prompt/block.ts";
import { blockOf } from "../../read/prompt/block.ts";
import type { Replay } from "../../relate/replay.ts";
import type { Patcher } from "../patch.ts";
import { forAgents, turnsOf } from "../patch.ts";

/** The block with what the model gave in the place of what was sent. */
function asGiven(block: Block, { sent, given }: Replay): Block {
  const whole = block.spelling().node as Node;
  const start = sent.offset - whole.offset;
  const json = spellingOf(whole);
  const value = sent.type === "string" ? JSON.stringify(given) : given;
  const [changed] = blockOf(
    parseStrict(json.slice(0, start) + value + json.slice(start + sent.length)),
    block.kind,
    block.role,
  );
  return { ...(changed as Block), path: block.path };
}

/** Sends each answer back as the model gave it, in every request that holds it. */
export const replayAnswer: Patcher = (problem, session) => {
  const blocks = new Map<number, Block>();
  // The same code alters short answers too, which lose too little to be a miss.
  for (const {
    turn: { replay, prompt },
  } of session) {
    if (!replay || replay.differs !== problem.exampleIn.turn.replay?.differs) continue;
    const block = nth(prompt.blocks, replay.index);
    blocks.set(block.id, asGiven(block, replay));
  }
  const rewrite = forAgents(problem, (draft) => ({
    ...draft,
    items: draft.items.map((item) => ({ ...item, block: blocks.get(item.block.id) ?? item.block })),
  }));
  return [{ safe: false, rewrite, readsAnswer: turnsOf(problem.members) }];
};

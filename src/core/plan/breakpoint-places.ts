import { groupBy, nth } from "../common/lists.ts";
import type { Call } from "../read/call.ts";
import type { Block } from "../read/prompt/block.ts";
import { isFromModel } from "../read/prompt/block.ts";
import type { Marker } from "../read/prompt/prompt.ts";
import { lastQuestionOf } from "../read/prompt/prompt.ts";
import type { Turn } from "../relate/turn.ts";
import { sharedBlocks } from "../simulate/as-sent.ts";
import type { DraftRequest } from "../simulate/draft.ts";
import { isSent } from "../simulate/draft.ts";

/** A place for a breakpoint that an app can find in every request. */
export interface BreakpointPlace {
  /** It follows "on". */
  words: string;
  /** How many blocks stand before it. */
  endIn(request: DraftRequest): number;
}

const lastOf = ({ prompt, draft }: DraftRequest) => prompt.blocks.length - draft.tail;
const ordinal = (n: number) =>
  `${n}${/(?<!1)1$/.test(`${n}`) ? "st" : /(?<!1)2$/.test(`${n}`) ? "nd" : /(?<!1)3$/.test(`${n}`) ? "rd" : "th"}`;

const USUAL: BreakpointPlace[] = [
  { words: "the last block of the history", endIn: lastOf },
  { words: "the end of the system prompt", endIn: ({ prompt }) => prompt.systemEnd },
  { words: "the last tool", endIn: ({ prompt }) => prompt.toolsEnd },
  {
    words: "the block before the user's latest message",
    endIn: (request) => lastQuestionOf(request.prompt, lastOf(request))[0],
  },
  {
    words: "the block before the latest answer, where the previous request ended",
    endIn({ prompt: { blocks } }) {
      let end = blocks.findLastIndex(isFromModel);
      while (end > 0 && isFromModel(nth(blocks, end - 1))) end--;
      return end;
    },
  },
];

/** How many of the commonest places of a change are tried, counted from either end. */
const MOST_LEARNED = 2;
/** A place that fewer of the changes share is chance, and would not hold in the next run. */
const LEAST_SHARE = 1 / 3;

/** The usual places, and those just ahead of where these requests most often depart from their parents. */
export function placesFor(requests: DraftRequest[]): BreakpointPlace[] {
  const byTurn = new Map<Turn | null, DraftRequest>(requests.map((request) => [request.draft.turn, request]));
  const changes = requests.flatMap((request) => {
    const parent = byTurn.get(request.draft.turn.parent);
    const end = parent ? sharedBlocks(request, parent) : 0;
    return parent && end > 0 && end < lastOf(parent) ? { end, parent } : [];
  });
  const commonest = (values: number[]) =>
    [
      ...groupBy(
        values.filter((value) => value > 0),
        (value) => value,
      ),
    ]
      .filter(([, seen]) => seen.length > Math.max(1, LEAST_SHARE * changes.length))
      .sort(([, a], [, b]) => b.length - a.length)
      .slice(0, MOST_LEARNED)
      .map(([value]) => value);
  const inSystem = commonest(
    changes.map(({ end, parent: { prompt } }) => (end < prompt.systemEnd ? end - prompt.toolsEnd : 0)),
  );
  const inMessages = commonest(changes.map(({ end, parent: { prompt } }) => end - prompt.systemEnd));
  const fromEnd = commonest(
    changes.map(({ end, parent }) => (end > parent.prompt.systemEnd ? lastOf(parent) - end : 0)),
  );
  return [
    ...USUAL,
    ...inSystem.map(
      (n): BreakpointPlace => ({
        words: `the ${ordinal(n)} block of the system prompt`,
        endIn: ({ prompt }) => Math.min(prompt.systemEnd, prompt.toolsEnd + n),
      }),
    ),
    ...fromEnd.map(
      (n): BreakpointPlace => ({
        words: `the ${ordinal(n + 1)} block from the end`,
        endIn: (request) => lastOf(request) - n,
      }),
    ),
    ...inMessages.map(
      (n): BreakpointPlace => ({
        words: `the ${ordinal(n)} block of the messages`,
        endIn: (request) => Math.min(lastOf(request), request.prompt.systemEnd + n),
      }),
    ),
  ];
}

/** The breakpoints that these places give a request. Each steps back to a block that can carry one. */
export function markersAt(places: BreakpointPlace[], request: DraftRequest): Marker[] {
  const { draft, markers } = request;
  const ttl = markers.findLast((marker) => marker.ttl !== "long")?.ttl;
  const ends = places.map((place) => {
    let end = place.endIn(request);
    while (
      end > 0 &&
      !(isSent(nth(draft.items, end - 1)) && canCarryBreakpoint(nth(draft.items, end - 1).block, draft.turn.call))
    )
      end--;
    return end;
  });
  const automatic = request.rules.breakpoints?.implicit ? markers.filter(({ implied }) => implied) : [];
  const stated = [...new Set(ends)].filter((end) => end > 0 && end !== automatic[0]?.end).map((end) => ({ end, ttl }));
  return [...stated, ...automatic].sort((a, b) => a.end - b.end);
}

/** The `instructions` of the Responses API are one string, which has no parts. */
export const isInstructionsField = ({ role, path }: Block, { api }: Call): boolean =>
  api === "openai-responses" && role === "system" && path === "";

function canCarryBreakpoint(block: Block, call: Call): boolean {
  const { rules, api } = call;
  if (isInstructionsField(block, call)) return false;
  const kind = block.kind === "text" && isFromModel(block) ? "answer" : block.kind;
  // Chat has content parts only in messages, and a call is no part.
  const isPart = api !== "openai-chat" || (kind !== "tool" && kind !== "call");
  return isPart && block.effect !== "passing" && rules.breakpoints?.on.includes(kind) === true;
}

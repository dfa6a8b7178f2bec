import type { Grains } from "../../common/grains.ts";
import { grainsIn } from "../../common/grains.ts";
import { chain, hash } from "../../common/hash.ts";
import { child, isTrue, type Node, pathOf, properties, stringAt } from "../../common/json/tree.ts";
import { flatMap, sum } from "../../common/lists.ts";
import { measure } from "../../common/measure.ts";
import type { SharedText } from "../../common/rope.ts";
import type { BlockView } from "../../contract/views.ts";
import { pointer } from "../body/body.ts";
import { contentOf, type Leaf } from "./leaves.ts";

/** One unit of a prompt: a tool, a text, a call, a result. */
export interface Block {
  /** Equal for blocks that the model reads alike. */
  id: number;
  kind: BlockView["kind"];
  role: string;
  name: string | null;
  text: SharedText;
  bytes: number;
  /** Bytes of text, with media counted as the text that would take as many tokens. */
  weight: number;
  hasMedia: boolean;
  isSigned: boolean;
  /** `compaction` stands for all the history before it. A `passing` message is hidden once the user has spoken again. `cited` turns citations on. */
  effect?: "compaction" | "passing" | "cited";
  /** The tool-call ids in it. */
  callIds: string[];
  /** A JSON Pointer from the start of its piece of the body. */
  path: string;
  spelling(): Spelling;
  /** Worked out when first needed. */
  grains: Grains[] | undefined;
}

/** Where each part of a block stands in the JSON. */
export interface Spelling {
  leaves: Leaf[];
  /** Null for content that the provider holds. */
  node: Node | null;
}

/** A cache breakpoint on the block before it. */
export interface Mark {
  kind: "mark";
  ttl: string | undefined;
}

export type Part = Block | Mark;

/** For estimates, until reported usage says better. */
export const BYTES_PER_TOKEN = 4;
const MEDIA_WEIGHT = 4000;
/** An encrypted thought is several times the size of the text that it stands for. */
const SIGNATURE_SHRINK = 4;
/** Role and framing tokens, so that no block weighs nothing. */
const FRAME_WEIGHT = 12;

const NO_IDS: string[] = [];

export const markOf = (node: Node | undefined): Mark[] => (node ? [{ kind: "mark", ttl: stringAt(node, "ttl") }] : []);

/** The block that a node holds, followed by its mark if it has one. Empty text is no block. */
export function blockOf(node: Node, kind: Block["kind"], role: string, field?: string, unread?: RegExp): Part[] {
  const { leaves, text, marker } = contentOf(node, field, unread);
  if (!text.length) return markOf(marker);
  const hasMedia = leaves.some((leaf) => leaf.type === "media");
  const ids = leaves.filter((leaf) => leaf.type === "id");
  const hidden = sum(leaves, (leaf) =>
    leaf.type === "media" ? MEDIA_WEIGHT : leaf.type === "signature" ? leaf.text.length / SIGNATURE_SHRINK : 0,
  );
  const { id, bytes } = measure(text);
  const block: Block = {
    id: chain(id, hash(role)),
    kind: kind === "media" && !hasMedia ? "text" : kind,
    role,
    name: nameOf(node) ?? (kind === "tool" ? (stringAt(node, "type") ?? null) : null),
    text,
    bytes,
    weight: bytes + hidden + FRAME_WEIGHT,
    hasMedia,
    isSigned: leaves.some((leaf) => leaf.type === "signature"),
    effect:
      stringAt(node, "type") === "compaction"
        ? "compaction"
        : isTrue(child(node, "citations", "enabled"))
          ? "cited"
          : undefined,
    callIds: ids.length ? ids.map(({ text }) => String(text)) : NO_IDS,
    path: pointer(pathOf(node)),
    spelling: () => ({ leaves, node }),
    grains: undefined,
  };
  return [block, ...markOf(marker)];
}

/** Content that the body only names. */
export const heldBlock = (text: string, role: string, tokens: number): Block => ({
  id: hash(text),
  kind: "held",
  role,
  name: null,
  text,
  bytes: 0,
  weight: tokens * BYTES_PER_TOKEN + FRAME_WEIGHT,
  hasMedia: false,
  isSigned: false,
  callIds: [],
  path: "",
  spelling: () => ({ leaves: [], node: null }),
  grains: undefined,
});

const nameOf = (node: Node): string | undefined =>
  stringAt(node, "name") ??
  flatMap(
    properties(node),
    ([key, value]) => (/^(function|tool)/.test(key.value) && child(value, "name")?.value) || [],
  )[0];

export const isFromModel = (block: Block): boolean => block.role === "assistant";

export const isFromUser = ({ role, kind }: Block): boolean => role === "user" && kind !== "result";

export const textWithoutIds = ({ text, callIds }: Block): string =>
  callIds.reduce((rest, id) => rest.replace(`id: ${id}`, ""), String(text));

/** The block as it would be with other text. */
export function withText(block: Block, text: SharedText): Block {
  const { id, bytes } = measure(text);
  return {
    ...block,
    id: chain(id, hash(block.role)),
    text,
    bytes,
    grains: undefined,
    weight: block.weight + bytes - block.bytes,
  };
}

export const textBlock = (text: SharedText, role: string): Block =>
  withText({ ...heldBlock("", role, 0), kind: "text" }, text);

export function grainsOf(block: Block): Grains[] {
  block.grains ??= grainsIn(block.text);
  return block.grains;
}

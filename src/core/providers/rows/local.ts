import { GENERAL } from "./general.ts";
import type { Row } from "./row.ts";
import { minimum } from "./row.ts";

export const LOCAL: Row[] = [
  [
    (target) => target.engine !== undefined,
    {
      ...GENERAL,
      settings: [...GENERAL.settings, { paths: ["id_slot"], level: "tools", doubtful: true }],
      offSwitch: ["cache_prompt", false],
      keepsAnswer: true,
      wantsKey: undefined,
      markerPins: false,
      reprocessedTail: undefined,
      nextStep:
        "A local server keeps one prompt for each slot, so any other call can push it out: give it more slots or cache memory (llama.cpp: -np, --cache-ram; Ollama: OLLAMA_NUM_PARALLEL). On a sliding-window model, try --swa-full.",
      roomFor: 0,
      provider: "the server",
      ...minimum(1),
      unreadStart: undefined,
      longLifetime: undefined,
    },
  ],
  [
    (target) => target.engine === "ollama",
    {
      settings: [
        ...GENERAL.settings,
        { paths: ["options.num_ctx", "options.num_batch", "options.num_gpu"], level: "tools", flushes: true },
      ],
    },
  ],
];

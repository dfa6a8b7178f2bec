import { AFFINITY } from "./general.ts";
import type { Row } from "./row.ts";
import { both, HOUR, host, minimum, model } from "./row.ts";

const isGemini = model(/gemini/);

export const GEMINI: Row[] = [
  [
    isGemini,
    {
      provider: "Gemini",
      shortfall: 0.2,
      lifetimeMs: 24 * HOUR,
      lifetimeIsCeiling: true,
      omitsZero: true,
      markerPins: true,
      routingKeys: [],
      possibleRoutingKeys: AFFINITY,
      offSwitch: ["cacheControl.mode", "OFF"],
      nextStep:
        "Gemini's implicit cache promises no hit. For a prefix that must be read, create a cachedContents object and name it in cachedContent.",
    },
  ],
  [
    model(/gemini-4/),
    {
      reprocessedTail: 2050,
      nextStep:
        "Gemini's implicit cache promises no hit. Send requests with one prefix close together, and to one project and region.",
    },
  ],
  [model(/gemini-2-5/), minimum(2048)],
  [model(/gemini-[34]/), minimum(4096)],
  [both(host(/aiplatform/), model(/gemini-3-(flash-preview|1-pro-preview|[78]-flash)/)), minimum(6144)],
];

import type { CustomPrice } from "../../contract/prices.ts";

/** Dollars per million tokens. A cache rate that is not known is absent. */
export interface Rates extends CustomPrice {
  /** Dollars per thousand. */
  webSearch?: number;
  source: "list" | "custom";
}

/** What a call's rates depend on, besides its model and size. */
export interface Priced {
  origin: string;
  host: string;
  startedAt: number;
  reply: { engine?: string; serviceTier?: string; speed?: string; region?: string };
}

import type { Report } from "./core/contract/report.ts";

export { InputError } from "./capture/input-error.ts";
export type { CustomPrice, CustomPrices } from "./core/contract/prices.ts";
export type * from "./core/contract/report.ts";
export { analyze, type Options } from "./library/analyze.ts";
export type { Capture } from "./library/capture.ts";

export type Result = Report;

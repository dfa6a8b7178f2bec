/** Grouped by hand: the first use of Intl costs a short command a fifth of its run time. */
export const count = (value: number): string => String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");

export const plural = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

/** Keeps two significant digits of small amounts, so that a cost never reads as $0.00. */
export function dollars(usd: number): string {
  const size = Math.abs(usd);
  if (size < 5e-9) return "$0.00";
  const [whole, fraction] = size
    .toFixed(Math.max(2, 1 - Math.floor(Math.log10(Number(size.toPrecision(2))))))
    .split(".");
  return `${usd < 0 ? "−" : ""}$${count(Number(whole))}.${fraction}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const pair = (value: number, large: string, small: string) =>
    `${Math.floor(value / 60)} ${large}${value % 60 ? ` ${value % 60} ${small}` : ""}`;
  if (seconds >= 2 * 86_400) return `${Math.round(seconds / 86_400)} days`;
  return seconds < 3600 ? pair(seconds, "min", "s") : pair(Math.round(seconds / 60), "h", "min");
}

/** "a, b and c" */
export const listed = (items: string[]): string =>
  [items.slice(0, -1).join(", "), items.at(-1)].filter(Boolean).join(" and ");

import { InputError } from "../input-error.ts";

/** In seconds this is the year 5138, and in milliseconds 1973. So the size of a count tells its unit. */
const LATEST_SECONDS = 1e11;

/** Epoch milliseconds, from ISO 8601 or from a count of seconds or of any thousandth part of them. */
export function timeOf(value: unknown): number {
  const text = String(value).trim();
  if (/^\d{9,}(\.\d+)?(e\+?\d+)?$/.test(text) && Number.isFinite(Number(text))) {
    let seconds = Number(text);
    while (seconds >= LATEST_SECONDS) seconds /= 1000;
    return Math.round(seconds * 1000);
  }
  // Python's logging writes a space before the time, and a comma in it.
  const iso = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i.exec(text);
  const zone = iso?.[3]?.replace(/utc/i, "Z").replace(/^[+-]\d\d$/, "$&:00") ?? "";
  const time = iso ? Date.parse(`${iso[1]}T${iso[2]?.replace(",", ".")}${zone}`) : Number.NaN;
  if (Number.isNaN(time)) throw new InputError("it has no timestamp in ISO 8601 or as Unix time");
  return time;
}

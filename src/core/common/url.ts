import { getOrAdd } from "./lists.ts";

/** A session calls a few addresses over and over. This many are a sign that each is new. */
const MOST_KNOWN = 256;

/** Makes a function of an address remember its results. */
export function perAddress<T>(compute: (address: string) => T): (address: string) => T {
  const known = new Map<string, T>();
  return (address) => {
    if (known.size > MOST_KNOWN) known.clear();
    return getOrAdd(known, address, () => compute(address));
  };
}

export const urlOf = perAddress((address): Readonly<Pick<URL, "origin" | "host" | "pathname">> => {
  const { origin, host, pathname } = new URL(address);
  return { origin, host, pathname };
});

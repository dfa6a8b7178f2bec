export function sum<T>(items: Iterable<T>, amount: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += amount(item);
  return total;
}

/** The sum of the amounts that are known; null when none is. */
export function sumKnown<T>(items: Iterable<T>, amount: (item: T) => number | null | undefined): number | null {
  let total: number | null = null;
  for (const item of items) {
    const value = amount(item);
    if (value != null) total = (total ?? 0) + value;
  }
  return total;
}

export function getOrAdd<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** The element at an index that is known to exist. */
export function nth<T>(items: ArrayLike<T>, index: number): T {
  const item = items[index];
  if (item === undefined) throw new RangeError(`No element ${index} among ${items.length}`);
  return item;
}

export const range = (from: number, to: number): number[] => {
  const all: number[] = [];
  for (let i = from; i < to; i++) all.push(i);
  return all;
};

/** As the array's own method, which V8 runs about ten times as slowly. For code that runs for every request. */
export function flatMap<T, U>(items: readonly T[], make: (item: T, index: number) => U | readonly U[]): U[] {
  const all: U[] = [];
  for (let i = 0; i < items.length; i++) {
    const made = make(items[i] as T, i);
    if (Array.isArray(made)) for (const one of made) all.push(one);
    else all.push(made as U);
  }
  return all;
}

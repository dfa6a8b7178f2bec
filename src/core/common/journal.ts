/** One step's writes, as three parallel lists: a request makes hundreds. */
interface Writes {
  maps: Map<unknown, unknown>[];
  keys: unknown[];
  oldValues: unknown[];
}

/** Remembers what each step wrote to its maps, so that the analysis can step back for a request that finished late. */
export class Journal {
  private readonly steps: Writes[] = [];
  private current: Writes | undefined;

  constructor(private readonly depth: number) {}

  /** Opens a step. One with `ahead` steps to follow it at once is recorded only if it can still be reached. */
  begin(ahead: number): void {
    this.current = ahead < this.depth ? { maps: [], keys: [], oldValues: [] } : undefined;
    if (!this.current) this.steps.length = 0;
    else if (this.steps.push(this.current) > this.depth) this.steps.shift();
  }

  set<K, V>(map: Map<K, V>, key: K, value: V): void {
    if (this.current) {
      this.current.maps.push(map);
      this.current.keys.push(key);
      this.current.oldValues.push(map.get(key));
    }
    map.set(key, value);
  }

  /** Undoes the last steps, or returns false if they reach further back than it remembers. */
  undo(count: number): boolean {
    if (count > this.steps.length) return false;
    for (const { maps, keys, oldValues } of this.steps.splice(this.steps.length - count).reverse()) {
      for (let i = maps.length - 1; i >= 0; i--) {
        if (oldValues[i] === undefined) maps[i]?.delete(keys[i]);
        else maps[i]?.set(keys[i], oldValues[i]);
      }
    }
    return true;
  }
}

// A provider's cache, written from the providers' rules and sharing no code with the analysis.

const MINUTE = 60_000;

/** Words are cheap and other characters dear, so that tokens are not simply proportional to bytes. */
const tokenize = (text) => 4 + Math.ceil(text.length / 5 + (text.match(/[^a-z ]/g)?.length ?? 0) / 3);

/** A conversation as the units that a provider reads, in order. */
export function unitsOf({ tools, system, messages }) {
  const parts = ({ role, reasoning, image, text, call, id }) => [
    ...(reasoning ? [`thought ${reasoning}`] : []),
    ...(image ? [`image ${image}`] : []),
    ...[text ?? []].flat().map((one) => `${role} ${id ?? ""} ${one}`),
    ...(call ? [`call ${JSON.stringify(call)}`] : []),
  ];
  return [
    ...tools.map((tool) => JSON.stringify(tool)),
    ...(system ? [`system ${system}`] : []),
    ...messages.flatMap(parts),
  ];
}

export function providerCache({ breakpoints, minimum = 1024, step = 1, lifetime = 5 * MINUTE, lookback = 20 }) {
  const roots = new Map();
  const node = (tokens) => ({ tokens, children: new Map() });

  /** `marks` count leading units, and `long` is for all of them or lists some; `answerAt` is when the response begins. */
  return function serve({ units, scope, marks, at, answerAt, long }) {
    if (!roots.has(scope)) roots.set(scope, node(0));
    const path = [roots.get(scope)];
    const usable = ({ entry }) => entry && entry.from <= at && at <= entry.until;
    let read = 0;
    for (const unit of units) {
      const parent = path.at(-1);
      // V8 hashes long strings by their length alone.
      const key = unit.length > 16_000 ? `${unit.slice(0, 8000)}${unit.slice(-8000)}${unit.length}` : unit;
      if (parent.children.get(key)?.unit !== unit) {
        parent.children.set(key, {
          ...node(parent.tokens + (unit.startsWith("image ") ? 1100 : tokenize(unit))),
          unit,
        });
      }
      const child = parent.children.get(key);
      if (!breakpoints && usable(child)) read = child.tokens;
      else if (!breakpoints && parent.last && usable(parent.last) && !unit.startsWith("image ")) {
        let same = 0;
        while (same < unit.length && unit[same] === parent.last.unit[same]) same++;
        read = parent.tokens + tokenize(unit.slice(0, same)) - 4;
      }
      parent.last = child;
      path.push(child);
    }

    const isLong = (place) => (Array.isArray(long) ? long.some((mark) => path[mark] === place) : long);
    const store = (place) => {
      const life = breakpoints && usable(place) ? place.entry.life : isLong(place) ? 60 * MINUTE : lifetime;
      place.entry = {
        life,
        from: usable(place) ? at : Math.min(answerAt, place.entry?.until >= at ? place.entry.from : answerAt),
        until: at + life,
      };
    };
    const input = path.at(-1).tokens + 3;
    if (!breakpoints) {
      path.forEach(store);
      read = read < minimum ? 0 : read - (read % step);
      return { uncached: input - read, write: 0, read };
    }
    const found = marks.flatMap((mark) => path.slice(Math.max(0, mark + 1 - lookback), mark + 1)).findLast(usable);
    const written = marks.map((mark) => path[mark]).filter(({ tokens }) => tokens >= minimum);
    read = found?.tokens ?? 0;
    [...(found ? [found] : []), ...written].forEach(store);
    const write = Math.max(0, (written.at(-1)?.tokens ?? 0) - read);
    const longWrite = Math.max(0, (written.findLast(isLong)?.tokens ?? 0) - read);
    return { uncached: input - read - write, write, read, longWrite };
  };
}

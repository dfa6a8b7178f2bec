import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { messageOf } from "../state/notices.ts";

export interface Loaded<T> {
  value?: T;
  error?: string;
  /** While there is no result yet: the one for the inputs before. */
  previous?: T;
}

/** The result of `load` for the current `inputs`. */
export function useLoad<T>(load: () => Promise<T> | undefined, inputs: unknown[]): Loaded<T> {
  const request = useMemo(() => ({}), inputs);
  const [done, setDone] = useState<Loaded<T> & { request?: object }>({});
  useLayoutEffect(() => {
    let wanted = true;
    load()?.then(
      (value) => wanted && setDone({ request, value }),
      (error) => wanted && setDone({ request, error: messageOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [request]);
  return done.request === request ? done : { previous: done.value };
}

/** The time, drawn anew each second. */
export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

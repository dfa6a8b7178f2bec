// biome-ignore lint/suspicious/noExplicitAny: each caller states the types of the function that it intercepts
type Around = (proceed: () => any, self: any, args: any[]) => unknown;

/** Puts `around` in front of a method or a getter. A proxy keeps its name, its length and its native look. */
export function intercept(owner: object, name: PropertyKey, around: Around): void {
  const own = Object.getOwnPropertyDescriptor(owner, name);
  const original = own?.get ?? Reflect.get(owner, name);
  if (typeof original !== "function") return;
  const proxy = new Proxy(original, {
    apply: (_, self, args) => around(() => Reflect.apply(original, self, args), self, args),
  });
  Reflect.defineProperty(owner, name, own?.get ? { get: proxy } : { value: proxy, writable: true, configurable: true });
}

/** Passes a promise's outcome on, so that a rejection which the page leaves unhandled is still reported as such. */
export function observe<T>(promise: Promise<T>, onValue: (value: T) => void, onError: () => void): Promise<T> {
  return promise.then(
    (value) => {
      guarded(() => onValue(value));
      return value;
    },
    (error) => {
      guarded(onError);
      throw error;
    },
  );
}

let failure: string | null = null;

/** A fault of this script must never reach the page. It goes to the panel. */
export function guarded<T>(job: () => T): T | undefined {
  try {
    return job();
  } catch (error) {
    failure = String(error);
  }
}

export function takeFailure(): string | null {
  const taken = failure;
  failure = null;
  return taken;
}

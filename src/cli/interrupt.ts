export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Resolves on Ctrl+C or a request to end. Repeats are ignored, since npm passes on what the terminal already sent. */
export const interrupted = (): Promise<void> =>
  new Promise((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, () => resolve());
  });

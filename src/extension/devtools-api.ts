import type { Entry } from "../capture/entry.ts";

// These calls differ as promises: between the browsers, and in Chromium by whether webextension-polyfill is active.
// With callbacks on `chrome` they are the same everywhere.

interface Event<T> {
  addListener(listener: (value: T) => void): void;
}

export interface Resource {
  url: string;
  type: string;
  getContent(callback: (text?: string | null, encoding?: string) => void): void;
}

interface EvalFailure {
  /** The expression threw. Otherwise it could not be run. */
  isException?: boolean;
  value?: string;
}

interface DevToolsEntry extends Entry {
  getContent(callback: (text?: string | null, encoding?: string) => void): void;
}

declare const chrome: {
  runtime: { lastError?: unknown };
  devtools: {
    network: {
      onRequestFinished: Event<Entry>;
      onNavigated: Event<string>;
      getHAR(callback: (log?: { entries?: Entry[] }) => void): void;
    };
    inspectedWindow: {
      eval(expression: string, options: object, callback: (value: unknown, failure?: EvalFailure) => void): void;
      getResources?(callback: (resources?: Resource[]) => void): void;
      onResourceAdded?: Event<Resource>;
    };
    panels: { openResource?(url: string, line: number, column: number): void };
  };
};

const { network, inspectedWindow, panels } = chrome.devtools;

export const { onRequestFinished, onNavigated } = network;

/** Only Chromium has these two. */
export const { onResourceAdded } = inspectedWindow;
export const { openResource } = panels;

/** The page's documents and scripts. Firefox lists none. */
export const listResources = (): Promise<Resource[]> =>
  new Promise((resolve) => {
    if (inspectedWindow.getResources) inspectedWindow.getResources((resources) => resolve(resources ?? []));
    else resolve([]);
  });

/** Every request in the Network panel, finished or not, without the responses. */
export const readLog = (): Promise<Entry[]> =>
  new Promise((resolve) => network.getHAR((log) => resolve(log?.entries ?? [])));

/** Waits for the request to end. Leaves the text undefined if DevTools has forgotten the entry, and null if it has none. */
export const fillResponse = (entry: Entry): Promise<void> =>
  new Promise((resolve) => {
    (entry as DevToolsEntry).getContent((text, encoding) => {
      // Firefox passes the MIME type in place of an encoding.
      const content = { text, encoding: encoding === "base64" ? encoding : undefined };
      entry.response.content = { ...entry.response.content, ...content };
      resolve();
    });
  });

/** Gives undefined where there is no document to run in, as during a navigation. Rejects if the expression throws. */
export function evaluate(expression: string, frameURL?: string): Promise<{ value: unknown } | undefined> {
  const { devtools, runtime } = connection.chrome;
  return new Promise((resolve, reject) => {
    devtools.inspectedWindow.eval(expression, frameURL ? { frameURL } : {}, (value, failure) => {
      const broken = runtime.lastError && import.meta.env.MODE === "firefox";
      if (broken) reconnect();
      else connection.workedAt = Date.now();
      if (failure?.isException) reject(new Error(failure.value?.split("\n")[0]));
      else resolve(failure || broken ? undefined : { value });
    });
  });
}

/** A navigation breaks the connection for less than this. */
const RECONNECT_AFTER_MS = 500;

const connection: { chrome: typeof chrome; workedAt: number; frame?: HTMLIFrameElement } = { chrome, workedAt: 0 };

/**
 * Firefox gives each extension document a connection to the tab, and breaks it for good when it drops a page from its
 * back-forward cache. A new frame has a new connection.
 */
function reconnect(): void {
  if (Date.now() - connection.workedAt < RECONNECT_AFTER_MS) return;
  connection.workedAt = Date.now();
  const frame = Object.assign(document.createElement("iframe"), { src: "/blank.html" });
  frame.onload = () => {
    connection.frame?.remove();
    Object.assign(connection, { chrome: Reflect.get(frame.contentWindow as Window, "chrome"), frame });
  };
  document.body.append(frame);
}

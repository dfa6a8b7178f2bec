/** Where a request goes. The path is passed on as it is spelled. */
export interface Target {
  origin: string;
  path: string;
}

/** What one of the recorder's ports stands in for. */
export type Route = (path: string) => Target;

export const basePath = (url: URL): string => url.pathname.replace(/\/+$/, "");

/** The client's base URL may repeat the upstream's own path, such as /api/v1, or leave it out. */
export function routeTo(upstream: URL): Route {
  const base = basePath(upstream);
  return (path) => ({
    origin: upstream.origin,
    path: path.startsWith(base) && /^([/?]|$)/.test(path.slice(base.length)) ? path : base + path,
  });
}

import http, { type ClientRequest, type IncomingMessage } from "node:http";
import https from "node:https";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import { getOrAdd } from "../core/common/lists.ts";
import { decodable } from "./encodings.ts";
import { endToEnd } from "./headers.ts";
import type { Target } from "./routes.ts";

export const MAX_HEADER_SIZE = 256 * 1024;

/** Shorter than servers wait, so that a call never meets a connection as it closes. Busy ones have no limit. */
const POOL = { keepAlive: true, timeout: 4000 };

/** The connections to providers, direct or through the proxy that the environment names. */
export class Upstreams {
  private readonly agents = new Map<string, http.Agent>();

  open(request: IncomingMessage, { origin, path }: Target): ClientRequest {
    const url = new URL(origin);
    const passed = endToEnd(request.rawHeaders, "host", "expect").map((text, i, all) =>
      i % 2 && all[i - 1]?.toLowerCase() === "accept-encoding" ? decodable(text) : text,
    );
    return (url.protocol === "https:" ? https : http).request(url, {
      method: request.method,
      path,
      headers: ["Host", url.host, ...passed] as unknown as http.OutgoingHttpHeaders,
      agent: this.agentFor(origin),
      maxHeaderSize: MAX_HEADER_SIZE,
    });
  }

  /** A WebSocket needs a tunnel through a proxy even where it is not encrypted. */
  agentFor(origin: string, { tunnel = false } = {}): http.Agent {
    return getOrAdd(this.agents, `${origin} ${tunnel}`, () => {
      const isSecure = origin.startsWith("https:");
      const proxy = proxyFor(origin);
      if (!proxy) return new (isSecure ? https : http).Agent(POOL);
      return isSecure || tunnel ? new HttpsProxyAgent(proxy, POOL) : new HttpProxyAgent(proxy, POOL);
    });
  }

  close(): void {
    for (const agent of this.agents.values()) agent.destroy();
  }
}

/** Throws for a proxy that cannot be used, without quoting it: it may hold a password. */
export function proxyFor(origin: string): URL | undefined {
  const proxy = getProxyForUrl(origin);
  if (!proxy) return undefined;
  if (/^https?:/i.test(proxy) && URL.canParse(proxy)) return new URL(proxy);
  throw new Error(
    `The proxy for ${origin} is not an http:// or https:// URL. Set HTTPS_PROXY, or NO_PROXY to go around it`,
  );
}

export function failureOf({ origin }: Target, { code, message }: NodeJS.ErrnoException): string {
  const through = getProxyForUrl(origin) ? ", through the proxy," : "";
  return `The call to ${origin}${through} failed: ${message || code}.`;
}

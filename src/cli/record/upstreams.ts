import { readFileSync, statSync } from "node:fs";
import { parseEnv } from "node:util";
import { InputError } from "../../capture/input-error.ts";
import { basePath, type Route, routeTo } from "../../recorder/routes.ts";
import { ownerOf, PROVIDERS, type Provider } from "./sdks.ts";

type Environment = Record<string, string | undefined>;

export interface Upstream {
  url: URL;
  route: Route;
  /** The variable that is to hold the recorder's origin, followed by `path`. */
  variable?: string;
  path: string;
}

/** The value of --upstream: a URL, or NAME=URL. */
export function upstreamOf(typed: string): Upstream {
  const [, variable, address = typed] = /^([A-Za-z_]\w*)=(.*)$/s.exec(typed) ?? [];
  const url = urlOf(address, "--upstream");
  return variable ? standingIn(variable, url) : { url, route: routeTo(url), path: "" };
}

/**
 * The upstreams of a command, one for each variable. First comes what is named with --upstream, then what the
 * environment has set, then a gateway given with --upstream, and last the provider's own host.
 */
export function upstreamsOfCommand(given: Upstream[], env: Environment): Upstream[] {
  const named = given.flatMap((upstream) => {
    const owner = ownerOf(upstream.url);
    return upstream.variable ? upstream : owner ? chosenFor(owner, upstream.url) : [];
  });
  const [gateway, second] = given.filter(({ variable, url }) => !variable && !ownerOf(url));
  if (second || new Set(named.map(({ variable }) => variable)).size < named.length) {
    throw new InputError(
      "Say which variable each upstream is for, as in: --upstream OPENAI_BASE_URL=http://localhost:4000/v1",
    );
  }
  const isNamed = (name: string) => named.some(({ variable }) => variable === name);

  const rest = PROVIDERS.flatMap((provider) => {
    const names = [provider.variable, ...provider.others];
    const set = names.flatMap((name) => {
      const value = env[name]?.trim();
      return value && !isNamed(name) ? standingIn(name, urlOf(value, name)) : [];
    });
    // Libraries prefer the provider's own variable, so a default there would draw calls away from the user's host.
    return set.length || names.some(isNamed) ? set : chosenFor(provider, gateway?.url ?? new URL(provider.origin));
  });
  return [...named, ...rest];
}

/** The environment, over what an app would load from these files: a variable that we set would hide theirs. */
export function withEnvFiles(env: Environment): Environment {
  const files = [".env", ".env.local"].filter((name) => statSync(name, { throwIfNoEntry: false })?.isFile());
  return Object.assign({}, ...files.map((name) => parseEnv(readFileSync(name, "utf8").replace(/^\ufeff/, ""))), env);
}

/** Only the origin changes, so the SDK builds the same paths as it would without the recorder. */
const standingIn = (variable: string, url: URL): Upstream => ({
  url,
  variable,
  route: routeTo(new URL(url.origin)),
  path: url.pathname === "/" ? "" : url.pathname,
});

function chosenFor({ variable, path, adapt = (route) => route }: Provider, url: URL): Upstream {
  const base = path(basePath(url));
  return { url, variable, path: base, route: adapt(routeTo(new URL(url.origin)), base) };
}

function urlOf(typed: string, source: string): URL {
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new InputError(`${source} is not a URL. Give the provider's, as in: --upstream https://api.anthropic.com`);
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new InputError(`${source} must be a base URL with no credentials or query. The SDK's own pass through.`);
  }
  return url;
}

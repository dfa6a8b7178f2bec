import { basePath, type Route } from "../../recorder/routes.ts";

/** A provider's SDKs, and the environment variables that give them their base URL. */
export interface Provider {
  /** The one that the provider's own SDK reads. */
  variable: string;
  /** Those that other libraries read for the same provider. They are followed only if they are set. */
  others: string[];
  origin: string;
  /** The base URL's path, given the upstream's. */
  path: (base: string) => string;
  /** Who reads the variable, and what each needs after the path. */
  sdks: [name: string, suffix?: string][];
  /** Changes where a request goes, when it was Coldbyte that chose the base URL. */
  adapt?: (route: Route, base: string) => Route;
}

const unversioned = (base: string) => base.replace(/\/v1(beta1?|alpha)?$/, "");

/** Anthropic's SDK adds /v1 to the base URL and the AI SDK does not, so the recorder adds it where it is missing. */
const addingVersion =
  (route: Route, base: string): Route =>
  (path) =>
    route(
      path.startsWith(base) ? base + path.slice(base.length).replace(/^\/(?=(messages|files|skills)\b)/, "/v1/") : path,
    );

const VERTEX = "https://aiplatform.googleapis.com";

/** Vertex has a host for each location. The SDK, which would have chosen it, names the location in the path. */
const byLocation =
  (route: Route): Route =>
  (path) => {
    const target = route(path);
    const location = /^\/\w+\/projects\/[^/]+\/locations\/([a-z\d-]+)\//.exec(path)?.[1] ?? "global";
    if (target.origin !== VERTEX || location === "global") return target;
    const host = /^(us|eu)$/.test(location) ? `aiplatform.${location}.rep` : `${location}-aiplatform`;
    return { ...target, origin: `https://${host}.googleapis.com` };
  };

export const PROVIDERS: Provider[] = [
  {
    variable: "ANTHROPIC_BASE_URL",
    others: ["ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"],
    origin: "https://api.anthropic.com",
    path: unversioned,
    sdks: [["Anthropic SDK"], ["AI SDK with Anthropic", "/v1"]],
    adapt: addingVersion,
  },
  {
    variable: "OPENAI_BASE_URL",
    others: ["OPENAI_API_BASE", "AZURE_OPENAI_ENDPOINT"],
    origin: "https://api.openai.com",
    path: (base) => base || "/v1",
    sdks: [["OpenAI SDK, AI SDK with OpenAI"]],
  },
  {
    variable: "GOOGLE_GEMINI_BASE_URL",
    others: [],
    origin: "https://generativelanguage.googleapis.com",
    path: unversioned,
    sdks: [["Gemini SDK"]],
  },
  {
    variable: "GOOGLE_VERTEX_BASE_URL",
    others: [],
    origin: VERTEX,
    path: unversioned,
    sdks: [["Gemini SDK with Vertex"]],
    adapt: byLocation,
  },
];

/** The provider whose own API this is. Any SDK may be pointed at other hosts. */
export function ownerOf({ origin, hostname, pathname }: URL): Provider | undefined {
  if (/\/openai(\/|$)/.test(pathname)) return PROVIDERS.find(({ variable }) => variable === "OPENAI_BASE_URL");
  const isVertex = /aiplatform.*\.googleapis\.com$/.test(hostname);
  return PROVIDERS.find((provider) => provider.origin === (isVertex ? VERTEX : origin));
}

/** The environment variables that point each SDK at the recorder. */
export function settingsFor(upstream: URL, recorder: string): { sdk: string; setting: string }[] {
  const owner = ownerOf(upstream);
  return (owner ? [owner] : PROVIDERS).flatMap(({ variable, path, sdks }) =>
    sdks.map(([sdk, suffix = ""]) => ({ sdk, setting: `${variable}=${recorder}${path(basePath(upstream))}${suffix}` })),
  );
}

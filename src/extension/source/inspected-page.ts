import * as v from "valibot";
import { sleep } from "../../store/time.ts";
import { evaluate, listResources, type Resource, readLog } from "../devtools-api.ts";
import type { Fetched, Page, PageFile } from "./page.ts";

const KINDS: Record<string, PageFile["kind"]> = { document: "document", script: "script", "sm-script": "original" };

export const kindOf = ({ type }: Resource): PageFile["kind"] => KINDS[type] ?? "other";

/** A development server may take long to make a large map. */
const PATIENCE_MS = 30_000;
const POLL_MS = 25;

// The page's answers are checked, since it can say what it likes.
const Files = v.array(v.object({ url: v.string(), kind: v.picklist(["document", "script", "other"]) }));
const Answer = v.object({ text: v.string(), mapUrl: v.nullable(v.string()) });

const LIST_FILES = `[
  { url: location.href, kind: "document" },
  ...[...document.scripts].filter(({ src }) => src).map(({ src }) => ({ url: src, kind: "script" })),
  ...performance.getEntriesByType("resource").map(({ name, initiatorType }) => ({
    url: name,
    kind: initiatorType === "script" || (initiatorType !== "fetch" && /\\.m?js(\\?|$)/.test(name)) ? "script" : "other",
  })),
]`;

export class InspectedPage implements Page {
  #resources: Resource[] = [];

  async files(): Promise<PageFile[]> {
    this.#resources = await listResources();
    if (this.#resources.length) return this.#resources.map((one) => ({ url: one.url, kind: kindOf(one) }));
    return v.parse(Files, (await evaluate(LIST_FILES))?.value ?? []);
  }

  textOf(url: string): Promise<string | undefined> {
    const resource = this.#resources.find((one) => one.url === url);
    return new Promise((resolve) => {
      if (resource) resource.getContent((text, encoding) => resolve(encoding ? undefined : (text ?? undefined)));
      else resolve(undefined);
    });
  }

  async mapHeaderOf(url: string): Promise<string | undefined> {
    const headers = (await readLog()).findLast(({ request }) => request.url === url)?.response.headers;
    return headers?.find(({ name }) => /^(x-)?sourcemap$/i.test(name))?.value;
  }

  /** `eval` does not wait for a promise, so the answer is left on the window and collected. */
  async fetch(url: string): Promise<Fetched | undefined> {
    const frame = this.#frameFor(url);
    const slot = `window[Symbol.for("coldbyte.${crypto.randomUUID()}")]`;
    // A redirect could lead to a host that the page never loaded from.
    const start = `${slot} = "waiting", void fetch(${JSON.stringify(url)}, { cache: "no-cache", redirect: "error" })
      .then(async (r) => r.ok && { text: await r.text(), mapUrl: r.headers.get("sourcemap") ?? r.headers.get("x-sourcemap") })
      .then((answer) => { ${slot} = answer }, () => { ${slot} = false })`;
    const collect = `((answer) => (answer === "waiting" || delete ${slot}, answer))(${slot})`;

    await evaluate(start, frame);
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      const answer = (await evaluate(collect, frame))?.value;
      if (answer !== "waiting") return v.is(Answer, answer) ? answer : undefined;
    }
    return undefined;
  }

  /** A frame of the file's own origin needs no CORS. Undefined stands for the top one. */
  #frameFor(url: string): string | undefined {
    const documents = this.#resources.filter((one) => kindOf(one) === "document");
    const own = documents.find((one) => one.url.startsWith(`${new URL(url).origin}/`));
    return documents.length > 1 ? own?.url : undefined;
  }
}

import { keepScriptUrl } from "../capture/har/initiator.ts";
import type { Frame } from "../core/contract/exchange.ts";
import { startWorker } from "../worker/client.ts";
import { listResources, openResource } from "./devtools-api.ts";
import { joinDevTools } from "./link.ts";
import { setDark, show } from "./show.ts";

/** A stored address has lost its query, so the script is looked for among those of the page. */
async function openSource({ url, line, column }: Frame): Promise<void> {
  const script = (await listResources()).find((resource) => keepScriptUrl(resource.url) === url);
  if (!script) throw new Error(`The inspected page has not loaded ${url.split("#")[0]}.`);
  openResource?.(script.url, line, column);
}

show({ service: startWorker(), capture: await joinDevTools(setDark), openSource: openResource && openSource });

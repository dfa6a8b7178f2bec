import { startWorker } from "../worker/client.ts";
import { joinDevTools } from "./link.ts";
import { setDark, show } from "./show.ts";
import { pageSources } from "./source/client.ts";

show({ service: startWorker(), capture: await joinDevTools(setDark), sources: pageSources() });

import * as v from "valibot";
import { queue } from "../../store/queue.ts";
import { sleep } from "../../store/time.ts";
import { evaluate } from "../devtools-api.ts";
import { READ_SYMBOL, SCRIPT_NAME } from "../in-page/constants.ts";
import script from "../in-page/main.ts?script-text";
import { type Reader, Reading, type Receipt } from "../in-page/protocol.ts";

const reader: Reader = { id: crypto.randomUUID(), key: [...crypto.getRandomValues(new Uint8Array(32))] };

const inTurn = queue();

const FUNCTION = `window[Symbol.for(${JSON.stringify(READ_SYMBOL)})]`;

/** An answer can fail to come at all. Asking again does no harm, even if the page was only busy. */
const ASK_AGAIN_AFTER_MS = 2000;

async function insist(expression: string, frameUrl: string | undefined): ReturnType<typeof evaluate> {
  for (;;) {
    const result = await Promise.race([evaluate(expression, frameUrl), sleep(ASK_AGAIN_AFTER_MS).then(() => null)]);
    if (result !== null) return result;
  }
}

/**
 * Takes the news from the script in a frame, putting it there first if need be. Gives null for a frame that is
 * watched from its parent, and undefined for one that cannot be reached now.
 */
export async function readFrame(frameUrl: string | undefined, receipt?: Receipt): Promise<Reading | null | undefined> {
  const read = `${FUNCTION} ? ${FUNCTION}(...${JSON.stringify([reader, receipt])}) : "absent"`;
  let result = await insist(read, frameUrl);
  if (result?.value === "absent") {
    // Two addresses can name one frame, and DevTools stops folding a script away once it has been evaluated twice.
    await inTurn(async () => {
      result = await insist(read, frameUrl);
      const install = `if (!${FUNCTION}) {\n${script}\n}\n${read}\n//# sourceURL=${SCRIPT_NAME}`;
      if (result?.value === "absent") result = await insist(install, frameUrl);
    });
  }
  if (result?.value === undefined || result.value === null) return result?.value;
  const reading = v.safeParse(Reading, result.value);
  if (!reading.success) throw new Error("The page answered with something other than its calls.");
  return reading.output;
}

import type { CustomPrices } from "../core/contract/prices.ts";
import { withDatabase } from "./database.ts";
import { announce } from "./events.ts";

export async function readPrices(): Promise<CustomPrices> {
  return (await withDatabase((database) => database.get("settings", "prices"))) ?? {};
}

/**
 * Sets the prices of some models and removes those of others, so that what another window has saved for the rest
 * stays. Also marks every session's totals as due to be worked out again.
 */
export async function changePrices(changed: CustomPrices, removed: string[]): Promise<void> {
  await withDatabase(async (database) => {
    const transaction = database.transaction(["settings", "sessions"], "readwrite");
    const write = async () => {
      const settings = transaction.objectStore("settings");
      const kept = Object.entries((await settings.get("prices")) ?? {}).filter(([model]) => !removed.includes(model));
      await settings.put({ ...Object.fromEntries(kept), ...changed }, "prices");
      for await (const cursor of transaction.objectStore("sessions"))
        await cursor.update({ ...cursor.value, tallied: 0 });
    };
    await Promise.all([transaction.done, write()]);
  });
  announce({ type: "prices" });
}

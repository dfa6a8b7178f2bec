import type { CustomPrices } from "../core/contract/prices.ts";
import { withDatabase } from "./database.ts";
import { announce } from "./events.ts";

export async function readPrices(): Promise<CustomPrices> {
  return (await withDatabase((database) => database.get("settings", "prices"))) ?? {};
}

/** Also marks every session's totals as due to be worked out again. */
export async function savePrices(prices: CustomPrices): Promise<void> {
  await withDatabase(async (database) => {
    const transaction = database.transaction(["settings", "sessions"], "readwrite");
    const write = async () => {
      await transaction.objectStore("settings").put(prices, "prices");
      for await (const cursor of transaction.objectStore("sessions"))
        await cursor.update({ ...cursor.value, tallied: 0 });
    };
    await Promise.all([transaction.done, write()]);
  });
  announce({ type: "prices" });
}

import { gunzipSync } from "node:zlib";
import type { Frame, Page } from "puppeteer-core";
import { LogReader } from "../../src/capture/log.ts";

// These run in an extension page and use IndexedDB directly, so that they check the store without relying on it.
// They are strings so that the test runner rewrites nothing in them.

const OPEN = `const settled = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});`;

/** The whole database as JSON, with each batch's bytes in base64. */
export function dumpDatabase(page: Frame | Page) {
  return page.evaluate(`(async () => {
    ${OPEN}
    const opening = indexedDB.open("coldbyte");
    opening.onupgradeneeded = () => opening.transaction.abort();
    const database = await settled(opening);
    const transaction = database.transaction(database.objectStoreNames);
    const all = (name) => settled(transaction.objectStore(name).getAll());
    const [sessions, batches, [prices]] = await Promise.all(["sessions", "batches", "settings"].map(all));
    database.close();
    const base64 = (data) => btoa(Array.from(new Uint8Array(data), (byte) => String.fromCharCode(byte)).join(""));
    return { version: database.version, sessions, prices, batches: batches.map((batch) => ({ ...batch, data: base64(batch.data) })) };
  })()`);
}

/** Creates a database with the stores of format 1 from a dump. */
export function restoreDatabase(page: Frame | Page, dump) {
  return page.evaluate(`(async ({ version, sessions, batches, prices }) => {
    ${OPEN}
    const opening = indexedDB.open("coldbyte", version);
    opening.onupgradeneeded = () => {
      const sessionStore = opening.result.createObjectStore("sessions", { keyPath: "id" });
      const batchStore = opening.result.createObjectStore("batches", { keyPath: ["sessionId", "index"] });
      opening.result.createObjectStore("settings").put(prices, "prices");
      for (const session of sessions) sessionStore.put(session);
      for (const batch of batches) batchStore.put({ ...batch, data: Uint8Array.from(atob(batch.data), (one) => one.charCodeAt(0)).buffer });
    };
    (await settled(opening)).close();
  })(${JSON.stringify(dump)})`);
}

export function emptyDatabase(page: Frame | Page) {
  return page.evaluate(`(async () => {
    ${OPEN}
    localStorage.clear();
    if ((await indexedDB.databases()).length === 0) return;
    const database = await settled(indexedDB.open("coldbyte"));
    const transaction = database.transaction(database.objectStoreNames, "readwrite");
    await Promise.all([...database.objectStoreNames].map((name) => settled(transaction.objectStore(name).clear())));
    database.close();
  })()`);
}

/** Does what a later release would do on its first run. */
export function upgradeDatabase(page: Frame | Page, version: number) {
  return page.evaluate(`(async () => {
    ${OPEN}
    (await settled(indexedDB.open("coldbyte", ${version}))).close();
  })()`);
}

/** Each stored session with its exchanges, oldest first. */
export async function storedSessions(page: Frame | Page) {
  const { sessions, batches } = await dumpDatabase(page);
  return sessions
    .sort((a, b) => a.startedAt - b.startedAt)
    .map((session) => {
      const log = new LogReader();
      const records = batches
        .filter(({ sessionId }) => sessionId === session.id)
        .flatMap(({ data }) => JSON.parse(gunzipSync(Buffer.from(data, "base64")).toString()));
      for (const record of records) log.add(record);
      return {
        ...session,
        exchanges: records.map((record) => log.unpack(record)).map((one) => ({ ...one, body: String(one.body) })),
      };
    });
}

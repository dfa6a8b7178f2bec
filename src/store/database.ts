import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import type { CustomPrices } from "../core/contract/prices.ts";
import type { Totals } from "../core/contract/report.ts";
import type { Batch } from "./batch.ts";
import { announce } from "./events.ts";

const NAME = "coldbyte";

/** Covers the stores below, the batches' encoding and the LogRecords in them. Raise it when any of these changes. */
const FORMAT_VERSION = 1;

export const NEWER_FORMAT =
  "The stored sessions belong to a newer version of Coldbyte and were left untouched. Update the extension and reopen DevTools.";

export interface SessionHead {
  id: string;
  name: string;
  startedAt: number;
}

export interface StoredSession extends SessionHead {
  /** How many batches it has, numbered from 0. */
  batches: number;
  storedBytes: number;
  totals: Totals | null;
  /** How many batches `totals` covers; 0 again after a change of prices. */
  tallied: number;
}

interface Schema extends DBSchema {
  sessions: { key: string; value: StoredSession };
  batches: { key: [sessionId: string, index: number]; value: Batch };
  settings: { key: "prices"; value: CustomPrices };
}

type Database = IDBPDatabase<Schema>;

let connection: Promise<Database> | undefined;

/** Runs a job on the database, which the first job creates. Rejects with words for the user. */
export async function withDatabase<T>(job: (database: Database) => Promise<T>): Promise<T> {
  try {
    connection ??= connect();
    return await job(await connection);
  } catch (cause) {
    throw new Error(explain(cause as Error), { cause });
  }
}

async function connect(): Promise<Database> {
  const forget = () => {
    connection = undefined;
  };
  try {
    const database = await openDB<Schema>(NAME, FORMAT_VERSION, {
      upgrade(fresh) {
        fresh.createObjectStore("sessions", { keyPath: "id" });
        fresh.createObjectStore("batches", { keyPath: ["sessionId", "index"] });
        fresh.createObjectStore("settings");
      },
      blocking(_, nextVersion) {
        database.close();
        forget();
        if (nextVersion !== null) announce({ type: "superseded" });
      },
      terminated: forget,
    });
    return database;
  } catch (error) {
    forget();
    throw error;
  }
}

function explain({ name, message }: Error): string {
  if (name === "VersionError") return NEWER_FORMAT;
  if (name === "QuotaExceededError") return "The browser's storage is full. Free disk space or delete old sessions.";
  return `The browser's storage failed: ${message}`;
}

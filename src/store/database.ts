import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import type { CustomPrices } from "../core/contract/prices.ts";
import type { Totals } from "../core/contract/report.ts";
import type { Batch } from "./batch.ts";
import { announce } from "./events.ts";

const NAME = "coldbyte";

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
  /** The session that each of a recorder's calls went to, or null if it was sent during a pause. */
  recorderCalls: { key: string; value: string | null };
}

type Database = IDBPDatabase<Schema>;

/**
 * Step n takes the database from version n to n + 1. Add one whenever the stores, the batches' encoding or the
 * LogRecords in them change, and never edit one that has been released.
 */
const UPGRADES: ((database: Database) => void)[] = [
  (database) => {
    database.createObjectStore("sessions", { keyPath: "id" });
    database.createObjectStore("batches", { keyPath: ["sessionId", "index"] });
    database.createObjectStore("settings");
  },
  (database) => database.createObjectStore("recorderCalls"),
];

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
    const database = await openDB<Schema>(NAME, UPGRADES.length, {
      upgrade(old, version) {
        for (const step of UPGRADES.slice(version)) step(old);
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

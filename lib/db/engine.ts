import type { NewCall } from "./calls";
import type { Client } from "./client";
import type { PrismaClient } from "./generated/client";
import type { Notices } from "./notices";

export type Provider = "sqlite" | "postgresql";

/** All that differs between SQLite and PostgreSQL. */
export interface Engine {
  provider: Provider;
  prisma: PrismaClient;
  /** Makes a transaction the only one of its scope until it ends. */
  lock(transaction: Client, scope: string): Promise<unknown>;
  /** In raw SQL, for speed. A call that is there already is left, so a batch can be sent again. */
  addCalls(calls: NewCall[]): Promise<void>;
  /** Gives the space of deleted rows back to the disk, in steps. PostgreSQL sees to that itself. */
  shrink?(): Promise<void>;
  /** Only where other replicas may share the database. */
  notices?: Notices;
  /** Where a database server listens. */
  address?: { host: string; port: number };
  close(): Promise<void>;
}

export const TRANSACTION_OPTIONS = { maxWait: 30_000, timeout: 60_000 };

/** Long work is done in steps, with this pause after each, in which another writer can take SQLite's one lock. */
export const STEP_PAUSE_MS = 10;

// What code that goes around Prisma must know of the database.

import type { Call } from "./generated/client";

export const BUSY_TIMEOUT_MS = 5_000;

const EVERY_COLUMN: Record<keyof Call, true> = {
  id: true,
  serverId: true,
  at: true,
  endpoint: true,
  version: true,
  method: true,
  name: true,
  callerType: true,
  callerId: true,
  callerName: true,
  client: true,
  outcome: true,
  durationMs: true,
  detail: true,
};

export const CALL_COLUMNS = Object.keys(EVERY_COLUMN);

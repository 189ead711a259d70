import { renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** A lock is held for one synchronous rewrite, so one this old was left by a process that died. */
const STALE_LOCK_MS = 10_000;

function takeLock(lock: string): boolean {
  try {
    writeFileSync(lock, "", { flag: "wx" });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    const takenAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - takenAt > STALE_LOCK_MS) rmSync(lock, { force: true });
    return false;
  }
}

/** Runs synchronous work while no other process does so for this path. */
export async function withLock<T>(path: string, work: () => T): Promise<T> {
  const lock = `${path}.lock`;
  while (!takeLock(lock)) await sleep(5);
  try {
    return work();
  } finally {
    rmSync(lock, { force: true });
  }
}

/** A reader sees the old file or the new one, and never a part. */
export function replaceFile(path: string, text: string): void {
  writeFileSync(`${path}.new`, text, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}

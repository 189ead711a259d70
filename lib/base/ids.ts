import { randomBytes } from "node:crypto";

const PROCESS = randomBytes(3).toString("hex");
let counter = 0;

/** Every id that is made at this time or later sorts after the result. */
export function firstIdAt(time: number): string {
  return time.toString(36).padStart(9, "0");
}

export const timeOfId = (id: string): number => Number.parseInt(id.slice(0, 9), 36);

/** Makes an id that sorts by time, for an entry of the call log or the audit trail. */
export function newId(): string {
  counter = (counter + 1) % 36 ** 5;
  return firstIdAt(Date.now()) + counter.toString(36).padStart(5, "0") + PROCESS;
}

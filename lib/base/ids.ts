import { randomBytes } from "node:crypto";

const PROCESS = randomBytes(3).toString("hex");
let counter = 0;

/** Every id that is made at this time or later sorts after the result. */
export function firstIdAt(time: number): string {
  return time.toString(36).padStart(9, "0");
}

export const timeOfId = (id: string): number => Number.parseInt(id.slice(0, 9), 36);

/** Many calls begin in one millisecond, and writing a time out would take a fortieth of each. */
let latest = { time: 0, prefix: "", at: "" };

/** Makes an id that sorts by time, and gives that time in ISO form. */
export function newStamp(): { id: string; at: string } {
  const time = Date.now();
  if (time !== latest.time) latest = { time, prefix: firstIdAt(time), at: new Date(time).toISOString() };
  counter = (counter + 1) % 36 ** 5;
  return { id: latest.prefix + counter.toString(36).padStart(5, "0") + PROCESS, at: latest.at };
}

/** Makes an id that sorts by time, for an entry of a log. */
export const newId = (): string => newStamp().id;

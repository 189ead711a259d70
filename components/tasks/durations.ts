const UNITS = { h: 3_600_000, min: 60_000, s: 1_000, ms: 1 };

/** In the largest unit that it is a whole number of. */
export function writeDuration(ms: number): string {
  const [unit, size] = Object.entries(UNITS).find(([, each]) => ms % each === 0) ?? ["ms", 1];
  return `${ms / size} ${unit}`;
}

/** Reads "90", "1.5 min" or "2 hours" as milliseconds. A bare number means seconds, and anything else gives NaN. */
export function readDuration(text: string): number {
  const [, number, unit = "s"] =
    /^\s*(\d+(?:\.\d+)?)\s*(h(?:ours?|rs?)?|ms|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)?\s*$/i.exec(text) ?? [];
  const name = unit.toLowerCase();
  return Math.round(Number(number) * (name === "ms" ? 1 : name[0] === "m" ? UNITS.min : UNITS[name[0] as "h" | "s"]));
}

export type JsonObject = Record<string, unknown>;

/** A fault and where it is. `path` is a JSON Pointer. */
export interface Issue {
  path: string;
  message: string;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads a key that a user chose, so that "constructor" finds nothing unless they put it there. */
export function own<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}

export function pointer(...segments: readonly PropertyKey[]): string {
  return segments.map((segment) => `/${String(segment).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

export function pointerSegments(path: string): string[] {
  return path
    .split("/")
    .slice(1)
    .map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** The path to the first value nested deeper than `limit`. It recurses no further, so any input is safe. */
export function findTooDeep(value: unknown, limit: number): string[] | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (limit === 0) return [];
  for (const key in value) {
    const path = findTooDeep((value as JsonObject)[key], limit - 1);
    if (path) return [key, ...path];
  }
  return undefined;
}

/** A copy of `root` with the value at `path` changed. Undefined removes a member, and a missing object on the way is made. */
export function changedAt<T>(root: T, [key, ...rest]: readonly string[], change: (value: unknown) => unknown): T {
  if (key === undefined) return change(root) as T;
  if (Array.isArray(root)) return root.with(Number(key), changedAt(root[Number(key)], rest, change)) as T;
  const members = new Map(Object.entries(isObject(root) ? root : {}));
  const member = changedAt(members.get(key), rest, change);
  if (member === undefined) members.delete(key);
  else members.set(key, member);
  return Object.fromEntries(members) as T;
}

/** Whether two values would be saved as the same JSON. */
export const isSameJson = (a: unknown, b: unknown): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);

/** Whether a value is null, or a list or an object with nothing in it. */
export const isEmptyJson = (value: unknown): boolean =>
  typeof value === "object" && Object.keys(value ?? {}).length === 0;

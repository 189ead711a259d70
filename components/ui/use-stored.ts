import { useState } from "react";

const MOST_CHARACTERS = 100_000;
const PREFIX = "mortise:";

export const stored = <T>(key: string, storage = localStorage): T | undefined =>
  JSON.parse(storage.getItem(PREFIX + key) ?? "null") ?? undefined;

/** Undefined forgets it. */
export function store(key: string, value: unknown, storage = localStorage, most = MOST_CHARACTERS): void {
  const json = JSON.stringify(value);
  try {
    storage.removeItem(PREFIX + key);
    if (json !== undefined && json.length < most) storage.setItem(PREFIX + key, json);
  } catch {
    // Over the browser's quota. It is a convenience, and lasts until the next reload.
  }
}

export const storedKeys = (start: string, storage = localStorage): string[] =>
  Object.keys(storage)
    .filter((key) => key.startsWith(PREFIX + start))
    .map((key) => key.slice(PREFIX.length));

/** So that the next person at this browser does not see it. Edits that are not saved yet stay. */
export function forgetTyped(): void {
  sessionStorage.clear();
  for (const key of ["runs:", "arguments:"].flatMap((start) => storedKeys(start))) store(key, undefined);
}

/** State that this browser keeps through a reload. `key` must not change while the component is mounted. */
export function useStored<T>(key: string, initial: T): [T, (value: T) => void] {
  const [value, setValue] = useState<T>(() => stored<T>(key) ?? initial);
  const set = (next: T): void => {
    setValue(next);
    store(key, next);
  };
  return [value, set];
}

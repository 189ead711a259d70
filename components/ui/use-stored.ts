import { useState } from "react";

const MOST_CHARACTERS = 100_000;

export const stored = <T>(key: string): T | undefined =>
  JSON.parse(localStorage.getItem(`mortise:${key}`) ?? "null") ?? undefined;

/** Undefined forgets it. */
export function store(key: string, value: unknown): void {
  const json = JSON.stringify(value);
  try {
    localStorage.removeItem(`mortise:${key}`);
    if (json !== undefined && json.length < MOST_CHARACTERS) localStorage.setItem(`mortise:${key}`, json);
  } catch {
    // Over the browser's quota. It is a convenience, and lasts until the next reload.
  }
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

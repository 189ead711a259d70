import { createContext, type ReactNode, use, useEffect, useRef, useState } from "react";
import { store, stored } from "./use-stored";

// Input that the studio cannot hold yet, because it is not valid or not submitted, waits in the browser. Nothing that
// may be a credential is kept this way.

const PlaceContext = createContext("unfinished:");

/** Tells the fields inside from those of the same name elsewhere. */
export function Place({ name, children }: { name: string | number; children: ReactNode }): ReactNode {
  return <PlaceContext value={`${use(PlaceContext)}${encodeURIComponent(name)}/`}>{children}</PlaceContext>;
}

/** `useState` that survives a reload and a change of screen, while `isUnfinished` holds. */
export function useUnfinished<T>(
  name: string,
  initial: T,
  isUnfinished = (value: T): boolean => value !== initial,
): [T, (value: T) => void] {
  const key = use(PlaceContext) + name;
  const [value, setValue] = useState(() => stored<T>(key) ?? initial);
  const kept = isUnfinished(value) ? value : undefined;
  const lastKey = useRef(key);
  useEffect(() => {
    // A place's name can change, as an input's does while it is typed.
    if (lastKey.current !== key) store(lastKey.current, undefined);
    lastKey.current = key;
    store(key, kept);
  }, [key, kept]);
  return [value, setValue];
}

/** What a field of this name has left, to reopen whatever hides it, and a way to discard that. */
export function useLeftover<T>(name: string): { find(): T | undefined; discard(): void } {
  const key = use(PlaceContext) + name;
  return { find: () => stored<T>(key), discard: () => store(key, undefined) };
}

/** Whether any field in the place of this name had left something when the caller appeared. */
export function useLeftoverIn(name: string): boolean {
  const place = `${use(PlaceContext)}${encodeURIComponent(name)}/`;
  return useState(() => Object.keys(localStorage).some((key) => key.includes(place)))[0];
}

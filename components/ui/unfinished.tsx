import {
  createContext,
  type Dispatch,
  type ReactNode,
  type SetStateAction,
  use,
  useEffect,
  useRef,
  useState,
} from "react";
import { store, stored, storedKeys } from "./use-stored";

// Input that the studio cannot hold yet, because it is not valid or not submitted, waits in its browser tab. It can
// quote a result, so it goes with the tab or at sign-out. A field that is meant for a credential is not kept this way.

const PlaceContext = createContext("unfinished:");

const keyIn = (place: string, name: string): string => `${place}${encodeURIComponent(name)}/`;

/** Tells the fields inside from those of the same name elsewhere. */
export function Place({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return <PlaceContext value={keyIn(use(PlaceContext), name)}>{children}</PlaceContext>;
}

/** `useState` that survives a reload and a change of screen, while `isUnfinished` holds. */
export function useUnfinished<T>(
  name: string,
  initial: T,
  isUnfinished = (value: T): boolean => value !== initial,
): [T, Dispatch<SetStateAction<T>>] {
  const key = keyIn(use(PlaceContext), name);
  const [value, setValue] = useState(() => stored<T>(key, sessionStorage) ?? initial);
  const kept = isUnfinished(value) ? value : undefined;
  const lastKey = useRef(key);
  useEffect(() => {
    // A place's name can change, as an input's does while it is typed.
    if (lastKey.current !== key) store(lastKey.current, undefined, sessionStorage);
    lastKey.current = key;
    store(key, kept, sessionStorage);
  }, [key, kept]);
  return [value, setValue];
}

interface Leftovers {
  find<T>(field: string): T | undefined;
  /** These take the name of a field, or of a place with all that is in it. */
  all(name: string): unknown[];
  has(name: string): boolean;
  discard(name: string): void;
}

/** What fields of the caller's place have left, whether or not they are on the screen. */
export function useLeftovers(): Leftovers {
  const place = use(PlaceContext);
  const keys = (name: string): string[] => storedKeys(keyIn(place, name), sessionStorage);
  return {
    find: (field) => stored(keyIn(place, field), sessionStorage),
    all: (name) =>
      keys(name)
        .sort()
        .map((key) => stored(key, sessionStorage)),
    has: (name) => keys(name).length > 0,
    discard(name) {
      for (const key of keys(name)) store(key, undefined, sessionStorage);
    },
  };
}

import { useSyncExternalStore } from "react";

let isSignedOut = false;
const listeners = new Set<() => void>();

/** Each answer of the API tells whether this page's session still holds. */
export function noteSession(hasEnded: boolean): void {
  if (hasEnded === isSignedOut) return;
  isSignedOut = hasEnded;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useIsSignedOut = (): boolean =>
  useSyncExternalStore(
    subscribe,
    () => isSignedOut,
    () => false,
  );

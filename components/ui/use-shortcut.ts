import { useEffect, useEffectEvent } from "react";

/** Cmd or Ctrl with `key`, wherever the focus is. It listens first, because Monaco would take the key for itself. */
export function useShortcut(key: string, action: () => void): void {
  const act = useEffectEvent(action);
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      if (event.key !== key || !(event.metaKey || event.ctrlKey) || event.shiftKey || event.altKey) return;
      event.preventDefault();
      event.stopPropagation();
      act();
    };
    addEventListener("keydown", listener, { capture: true });
    return () => removeEventListener("keydown", listener, { capture: true });
  }, [key]);
}

export const modifierKey = (): string => (/Mac/.test(navigator.userAgent) ? "⌘" : "Ctrl");

import { useSyncExternalStore } from "react";
import type { MenuChoice } from "./menu";

const CHANGED = "mortise:theme";
const SYSTEM_DARK = "(prefers-color-scheme: dark)";

/** In a cookie, so that the page is served in it and never flashes. */
function setTheme(theme: string): void {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
  document.cookie = `mortise-theme=${theme}; path=/; max-age=31536000; samesite=lax`;
  document.documentElement.dataset.theme = theme;
  dispatchEvent(new Event(CHANGED));
}

export const themeChoices = (): MenuChoice[] =>
  ["light", "dark", "system"].map((theme) => ({ label: `Use the ${theme} theme`, onSelect: () => setTheme(theme) }));

export function isDark(): boolean {
  const { theme } = document.documentElement.dataset;
  return theme === "dark" || (theme !== "light" && matchMedia(SYSTEM_DARK).matches);
}

export function onThemeChange(listener: () => void): () => void {
  const listening = new AbortController();
  addEventListener(CHANGED, listener, listening);
  matchMedia(SYSTEM_DARK).addEventListener("change", listener, listening);
  return () => listening.abort();
}

export const useIsDark = (): boolean => useSyncExternalStore(onThemeChange, isDark, () => false);

import { useSearchParams } from "next/navigation";
import { useEffect, useState } from "react";

const FILTERS = ["name", "item", "caller", "outcome", "endpoint", "from", "to"] as const;
const KEYS = [...FILTERS, "sort", "period", "call"] as const;

/** All that Calls shows. An empty string is the default. */
export type CallView = Record<(typeof KEYS)[number], string>;
export type ChangeView = (change: Partial<CallView>) => void;

const queryOf = (view: CallView, keys: readonly (keyof CallView)[]): string =>
  String(new URLSearchParams(keys.flatMap((key) => (view[key] ? [[key, view[key]]] : []))));

export const filterOf = (view: CallView): string => queryOf(view, FILTERS);

/** The view is kept in the URL, so that Back and a shared link lead to it. */
export function useCallView(): [CallView, ChangeView] {
  const params = useSearchParams();
  // The router takes in a new URL a moment later, which is too late for a field that is being typed in.
  const [search, setSearch] = useState(String(params));
  useEffect(() => {
    const follow = (): void => setSearch(params && location.search);
    follow();
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, [params]);
  const given = new URLSearchParams(search);
  const view = Object.fromEntries(KEYS.map((key) => [key, given.get(key) ?? ""])) as CallView;
  const change: ChangeView = (fields) => {
    const next = queryOf({ ...view, ...fields }, KEYS);
    if (next === location.search.slice(1)) return;
    const goesOnTyping = (fields.name && view.name) || (fields.caller && view.caller);
    history[goesOnTyping ? "replaceState" : "pushState"](null, "", next ? `?${next}` : location.pathname);
    setSearch(next);
  };
  return [view, change];
}

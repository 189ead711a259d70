import { useEffect, useEffectEvent, useState } from "react";
import { useServer } from "@/components/draft/draft-context";
import type { ItemRow } from "@/components/draft/edits";
import { own } from "@/runtime/definition/json";
import { completionsOf } from "@/runtime/definition/types";
import type { FormValues } from "./fields";
import { completeArgument, type Target } from "./mcp-client";

const DELAY_MS = 150;

export interface Suggestions {
  /** The fields that have any. */
  names: string[];
  /** For the field that has the focus. */
  values: string[];
  onFocus(name: string): void;
}

/** Asks the server for completions as the author types, as a host would. */
export function useSuggestions(target: Target, row: ItemRow, typed: FormValues): Suggestions {
  const { store } = useServer();
  const [focus, setFocus] = useState<{ name: string }>();
  const [values, setValues] = useState<string[]>([]);
  const ask = useEffectEvent(async (name: string, text: string): Promise<string[]> => {
    await store.flush();
    const others = Object.entries(typed).filter((entry): entry is [string, string] => typeof entry[1] === "string");
    return completeArgument(target, row, name, { ...Object.fromEntries(others), [name]: text });
  });
  const value = focus && own(typed, focus.name);
  const text = typeof value === "string" ? value : "";
  useEffect(() => {
    if (!focus) return;
    let wanted = true;
    // A completer's failure shows as no suggestions, as it would in a host.
    const timer = setTimeout(
      () =>
        ask(focus.name, text)
          .catch(() => [])
          .then((found) => wanted && setValues(found)),
      DELAY_MS,
    );
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [focus, text]);
  return {
    names: completionsOf(row.body).map(([name]) => name),
    values,
    onFocus(name) {
      if (name !== focus?.name) setValues([]);
      setFocus({ name });
    },
  };
}

import { useState } from "react";
import { isObject, type JsonObject } from "@/runtime/definition/json";
import type { JsonSchema } from "@/runtime/definition/types";
import { type FormField, type FormValues, fillForm, formFields, parseExactJson, readForm } from "./fields";

interface Typed {
  values: FormValues;
  /** Set while the JSON view is open. */
  json?: string;
}

export interface Arguments extends Typed {
  fields: FormField[];
  /** By field. The JSON view's is under "". */
  faults: Record<string, string>;
  type(typed: Partial<Typed>): void;
  setView(view: "Form" | "JSON"): void;
  /** Returns undefined, and shows why, if something cannot be parsed. */
  read(): JsonObject | undefined;
}

/** What is typed into the playground for one item. It is remembered for as long as the browser's tab is open. */
export function useArguments(rowId: string, schema: JsonSchema): Arguments {
  const key = `mortise:arguments:${rowId}`;
  const [typed, setTyped] = useState<Typed>(() => JSON.parse(sessionStorage.getItem(key) ?? '{"values":{}}'));
  const [faults, setFaults] = useState<Record<string, string>>({});
  const fields = formFields(schema);

  const type = (change: Partial<Typed>): void => {
    const next = { ...typed, ...change };
    setTyped(next);
    setFaults({});
    if (JSON.stringify(next).length < 100_000) sessionStorage.setItem(key, JSON.stringify(next));
  };
  const read = (): JsonObject | undefined => {
    if (typed.json === undefined) {
      const form = readForm(fields, typed.values);
      setFaults(form.faults);
      return Object.keys(form.faults).length === 0 ? form.args : undefined;
    }
    try {
      const args = parseExactJson(typed.json.trim() || "{}");
      if (isObject(args)) return args;
      setFaults({ "": "The arguments are a JSON object." });
    } catch (error) {
      setFaults({ "": (error as Error).message });
    }
    return undefined;
  };
  const setView = (view: "Form" | "JSON"): void => {
    const args = read();
    if (args)
      type(
        view === "JSON" ? { json: JSON.stringify(args, null, 2) } : { values: fillForm(fields, args), json: undefined },
      );
  };
  return { ...typed, fields, faults, type, setView, read };
}

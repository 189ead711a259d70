import { useState } from "react";
import { store, useStored } from "@/components/ui/use-stored";
import { isObject, type JsonObject } from "@/runtime/definition/json";
import type { JsonSchema } from "@/runtime/definition/types";
import { type FormField, type FormValues, fillForm, fitsForm, formFields, parseExactJson, readForm } from "./fields";
import { missingFields } from "./missing-fields";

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
  show(args: JsonObject): void;
  setView(view: "Form" | "JSON"): void;
  /** Returns undefined, and shows why, if something cannot be parsed. */
  read(): JsonObject | undefined;
}

const asTyped = (fields: FormField[], args: JsonObject, asJson: boolean): Typed =>
  asJson || !fitsForm(fields, args)
    ? { values: {}, json: JSON.stringify(args, null, 2) }
    : { values: fillForm(fields, args), json: undefined };

/** Puts arguments where the playground will find them when it next opens this item. */
export function offerArguments(rowId: string, schema: JsonSchema, args: JsonObject): void {
  store(`arguments:${rowId}`, asTyped(formFields(schema), args, false));
}

/** What is typed into the playground for one item. This browser remembers it. */
export function useArguments(rowId: string, schema: JsonSchema): Arguments {
  const [typed, setTyped] = useStored<Typed>(`arguments:${rowId}`, { values: {} });
  const [faults, setFaults] = useState<Record<string, string>>({});
  const fields = formFields(schema);

  const type = (change: Partial<Typed>): void => {
    setTyped({ ...typed, ...change });
    setFaults({});
  };
  const read = (): JsonObject | undefined => {
    if (typed.json === undefined) {
      const form = readForm(fields, typed.values);
      // What is missing is marked but does not stop the run, so that the author can see the server's refusal.
      setFaults({ ...missingFields(fields, typed.values), ...form.faults });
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
  const show = (args: JsonObject, asJson = typed.json !== undefined): void => type(asTyped(fields, args, asJson));
  const setView = (view: "Form" | "JSON"): void => {
    const args = read();
    if (!args) return;
    show(args, view === "JSON");
    if (view === "Form" && !fitsForm(fields, args))
      setFaults({ "": "The form has no place for some of this. Take that out first." });
  };
  return { ...typed, fields, faults, type, show, setView, read };
}

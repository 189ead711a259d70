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
  const [unreadable, setUnreadable] = useState<Record<string, string>>({});
  /** What the last run went without. It is still sent, so that the author can see the server's refusal. */
  const [missed, setMissed] = useState<string[]>([]);
  const fields = formFields(schema);
  const missingIn = ({ values, json }: Typed): string[] => (json === undefined ? missingFields(fields, values) : []);

  const type = (change: Partial<Typed>): void => {
    setTyped({ ...typed, ...change });
    setUnreadable({});
  };
  const parse = (): JsonObject | undefined => {
    if (typed.json === undefined) {
      const form = readForm(fields, typed.values);
      setUnreadable(form.faults);
      return Object.keys(form.faults).length === 0 ? form.args : undefined;
    }
    try {
      const args = parseExactJson(typed.json.trim() || "{}");
      if (isObject(args)) return args;
      setUnreadable({ "": "The arguments are a JSON object." });
    } catch (error) {
      setUnreadable({ "": (error as Error).message });
    }
    return undefined;
  };
  const read = (): JsonObject | undefined => {
    setMissed(missingIn(typed));
    return parse();
  };
  const show = (args: JsonObject): void => {
    const shown = asTyped(fields, args, typed.json !== undefined);
    type(shown);
    setMissed(missingIn(shown));
  };
  const setView = (view: "Form" | "JSON"): void => {
    const args = parse();
    if (!args) return;
    type(asTyped(fields, args, view === "JSON"));
    if (view === "Form" && !fitsForm(fields, args))
      setUnreadable({ "": "The form has no place for some of this. Take that out first." });
  };
  const stillMissing = missingIn(typed).filter((key) => missed.includes(key));
  const faults = { ...Object.fromEntries(stillMissing.map((key) => [key, "This is required."])), ...unreadable };
  return { ...typed, fields, faults, type, show, setView, read };
}

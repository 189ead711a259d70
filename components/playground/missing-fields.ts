import { isObject, own } from "@/runtime/definition/json";
import {
  entryField,
  type FormField,
  type FormValue,
  type FormValues,
  faultKey,
  formFields,
  shownValue,
} from "./fields";

function* missingKeys(field: FormField, given: FormValue, path: (string | number)[]): Generator<string> {
  const value = shownValue(field, given, path);
  const isBlank = value === undefined || (field.control !== "text" && typeof value === "string" && !value.trim());
  // A blank entry of a list is left out, and so is not missed.
  const isEntry = typeof path.at(-1) === "number";
  if (isBlank && !isEntry && field.required && field.schema.default === undefined) yield faultKey(path);
  if (Array.isArray(value))
    for (const [index, entry] of value.entries()) yield* missingKeys(entryField(field, index), entry, [...path, index]);
  else if (isObject(value))
    for (const member of formFields(field.schema, field.root))
      yield* missingKeys(member, own(value, member.name), [...path, member.name]);
}

/** The fault key of each required field that is not filled in and has no default. */
export function missingFields(fields: FormField[], values: FormValues): string[] {
  return fields.flatMap((field) => [...missingKeys(field, own(values, field.name), [field.name])]);
}

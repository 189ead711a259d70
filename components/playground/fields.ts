import { propertiesOf, requiredOf, resolveLocalRef } from "@/runtime/definition/arguments";
import { isFileSchema } from "@/runtime/definition/file-input";
import { isObject, type JsonObject, own } from "@/runtime/definition/json";
import type { JsonSchema } from "@/runtime/definition/types";

export interface FormField {
  name: string;
  /** "json" is for whatever the other controls cannot hold. */
  control: "text" | "number" | "integer" | "choice" | "choices" | "group" | "list" | "file" | "json";
  required: boolean;
  nullable: boolean;
  choices: { value: unknown; label: string }[];
  schema: JsonObject;
  /** The whole schema, which references point into. */
  root: JsonSchema;
}

/** What is typed in each field. A field that is absent here is unset, which is not the same as empty or null. */
export type FormValues = { [name: string]: FormValue };
/** A group holds its fields' values, and a list its entries'. Any other control holds text. */
export type FormValue = string | null | undefined | FormValues | FormValue[];

export const shown = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

function choicesOf({ enum: values, enumNames, anyOf, oneOf }: JsonObject): FormField["choices"] | undefined {
  const names = Array.isArray(enumNames) ? enumNames : [];
  if (Array.isArray(values)) return values.map((value, index) => ({ value, label: shown(names[index] ?? value) }));
  const branches = [anyOf ?? oneOf ?? []]
    .flat()
    .filter(isObject)
    .filter(({ type }) => type !== "null");
  if (branches.length === 0 || !branches.every((branch) => "const" in branch)) return undefined;
  return branches.map((branch) => ({ value: branch.const, label: shown(branch.title ?? branch.const) }));
}

/** Only for an object or a list that holds nothing but what its schema names. */
function nestedControl(type: unknown, schema: JsonObject): "group" | "list" | "file" | undefined {
  if (type === "object" && isFileSchema(schema)) return "file";
  if (schema.allOf || schema.prefixItems || schema.patternProperties || schema.additionalProperties) return undefined;
  if (type === "object" && Object.keys(propertiesOf(schema)).length > 0) return "group";
  return type === "array" && isObject(schema.items) && Object.keys(schema.items).length > 0 ? "list" : undefined;
}

function describeField(root: JsonSchema, name: string, property: unknown, required: boolean): FormField {
  let schema = isObject(property) ? property : {};
  const branches = [schema.anyOf ?? schema.oneOf ?? []].flat().filter(isObject);
  const solid = branches.filter(({ type }) => type !== "null");
  if (solid.length === 1) schema = { ...solid[0], ...schema };
  const target = typeof schema.$ref === "string" && resolveLocalRef(root, schema.$ref);
  if (isObject(target)) schema = { ...target, ...schema };

  const types = [schema.type].flat();
  const [type, ...moreTypes] = types.filter((each) => each !== "null");
  const single = moreTypes.length === 0;
  const choices = choicesOf(schema) ?? (type === "boolean" && single ? choicesOf({ enum: [true, false] }) : undefined);
  const several = type === "array" && isObject(schema.items) ? choicesOf(schema.items) : undefined;
  const scalar = single && (type === "string" ? "text" : (type === "number" || type === "integer") && type);
  return {
    name,
    control: choices
      ? "choice"
      : several
        ? "choices"
        : scalar || (single && solid.length < 2 && nestedControl(type, schema)) || "json",
    required,
    nullable:
      types.includes("null") || solid.length < branches.length || Boolean(choices?.some(({ value }) => value === null)),
    choices: (choices ?? several ?? []).filter(({ value }) => value !== null),
    schema,
    root,
  };
}

export function formFields(schema: JsonSchema, root = schema): FormField[] {
  return Object.entries(propertiesOf(schema)).map(([name, property]) =>
    describeField(root, name, property, requiredOf(schema).includes(name)),
  );
}

export const entryField = ({ name, schema, root }: FormField, index: number): FormField =>
  describeField(root, `${name} ${index + 1}`, schema.items, true);

/** What was typed for a field, unless its schema has since become another kind. */
export function valueFor({ control }: FormField, value: FormValue): FormValue {
  const fits =
    control === "group" ? isObject(value) : control === "list" ? Array.isArray(value) : typeof value === "string";
  return fits || value === null ? value : undefined;
}

/** Where a field's fault is kept. */
export const faultKey = (path: (string | number)[]): string => path.join("\n");

const TOO_LARGE = "This is too large to send as a number without changing its digits.";

/** Throws rather than round a long whole number. */
export function parseExactJson(text: string): unknown {
  const value = JSON.parse(text);
  const numbers = text.replace(/"(?:[^"\\]|\\.)*"/g, "").match(/-?\d[\d.eE+-]*/g) ?? [];
  if (numbers.some((number) => /^-?\d+$/.test(number) && !Number.isSafeInteger(Number(number))))
    throw new Error(TOO_LARGE);
  return value;
}

function parseNumber(text: string, whole: boolean): number {
  const value = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : Number.NaN;
  if (!Number.isFinite(value)) throw new Error(whole ? "Enter a whole number." : "Enter a number, such as 1.5.");
  if (whole && !Number.isInteger(value)) throw new Error("Enter a whole number.");
  if ((whole || /^[+-]?\d+$/.test(text)) && !Number.isSafeInteger(value)) throw new Error(TOO_LARGE);
  return value;
}

function parseText({ control, schema }: FormField, text: string): unknown {
  if (control === "text") return text;
  if (text.trim() === "") return undefined;
  if (control === "number" || control === "integer") return parseNumber(text.trim(), control === "integer");
  try {
    return parseExactJson(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new Error(
      `This is not JSON. Write ${schema.type === "array" ? 'a list as ["a", "b"]' : 'text in "quotes"'}.`,
    );
  }
}

/** Deeper than this, a required object is opened by hand, since a schema may refer to itself. */
const OPEN_DEPTH = 4;

/** What was typed for a field. A required object that nobody has touched is open and empty, unless it has a default. */
export function shownValue(field: FormField, given: FormValue, path: (string | number)[]): FormValue {
  const value = valueFor(field, given);
  const isOpen =
    field.control === "group" && field.required && field.schema.default === undefined && path.length <= OPEN_DEPTH;
  return value === undefined && isOpen ? {} : value;
}

type Faults = Map<string, string>;

function readField(field: FormField, given: FormValue, path: (string | number)[], faults: Faults): unknown {
  const value = shownValue(field, given, path);
  if (value === undefined || value === null) return value;
  if (Array.isArray(value))
    return value
      .map((entry, index) => readField(entryField(field, index), entry, [...path, index], faults))
      .filter((entry) => entry !== undefined);
  if (typeof value === "object") return readFields(formFields(field.schema, field.root), value, path, faults);
  try {
    return parseText(field, value);
  } catch (error) {
    faults.set(faultKey(path), (error as Error).message);
    return undefined;
  }
}

function readFields(fields: FormField[], values: FormValues, path: (string | number)[], faults: Faults): JsonObject {
  const members = fields.map((field) => {
    const value = readField(field, own(values, field.name), [...path, field.name], faults);
    // A required field cannot be left out, so it is sent as the form shows it, with its default.
    return [field.name, value === undefined && field.required ? field.schema.default : value];
  });
  return Object.fromEntries(members.filter(([, value]) => value !== undefined));
}

/** Text is parsed only here, when Run is pressed, so a half-typed number is never rewritten. */
export function readForm(
  fields: FormField[],
  values: FormValues,
): { args: JsonObject; faults: Record<string, string> } {
  const faults: Faults = new Map();
  return { args: readFields(fields, values, [], faults), faults: Object.fromEntries(faults) };
}

function fillField(field: FormField, value: unknown): FormValue {
  if (value === null || (field.control === "text" && typeof value === "string")) return value;
  if (field.control === "group" && isObject(value)) return fillForm(formFields(field.schema, field.root), value);
  if (field.control === "list" && Array.isArray(value))
    return value.map((entry, index) => fillField(entryField(field, index), entry));
  return JSON.stringify(value);
}

export function fillForm(fields: FormField[], args: JsonObject): FormValues {
  return Object.fromEntries(fields.map((field) => [field.name, fillField(field, own(args, field.name))]));
}

/** Whether the form can hold these arguments with nothing lost. */
export function fitsForm(fields: FormField[], args: JsonObject): boolean {
  const sorted = (value: unknown): string =>
    JSON.stringify(value, (_key, each) => (isObject(each) ? Object.fromEntries(Object.entries(each).sort()) : each));
  return sorted(readForm(fields, fillForm(fields, args)).args) === sorted(args);
}

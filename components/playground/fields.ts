import { propertiesOf, requiredOf, resolveLocalRef } from "@/runtime/definition/arguments";
import { isObject, type JsonObject, own } from "@/runtime/definition/json";
import type { JsonSchema } from "@/runtime/definition/types";

export interface FormField {
  name: string;
  /** "json" is for whatever the other controls cannot hold. */
  control: "text" | "number" | "integer" | "choice" | "choices" | "json";
  required: boolean;
  nullable: boolean;
  choices: { value: unknown; label: string }[];
  schema: JsonObject;
}

/** What is typed in each field. A field that is absent here is unset, which is not the same as empty or null. */
export type FormValues = Record<string, string | null | undefined>;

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

function describeField(root: JsonSchema, name: string, property: unknown): FormField {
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
    control: choices ? "choice" : several ? "choices" : scalar || "json",
    required: requiredOf(root).includes(name),
    nullable:
      types.includes("null") || solid.length < branches.length || Boolean(choices?.some(({ value }) => value === null)),
    choices: (choices ?? several ?? []).filter(({ value }) => value !== null),
    schema,
  };
}

export function formFields(schema: JsonSchema): FormField[] {
  return Object.entries(propertiesOf(schema)).map(([name, property]) => describeField(schema, name, property));
}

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

function parseField({ control }: FormField, text: string | null): unknown {
  if (text === null || control === "text") return text;
  if (text.trim() === "") return undefined;
  return control === "number" || control === "integer"
    ? parseNumber(text.trim(), control === "integer")
    : parseExactJson(text);
}

/** Text is parsed only here, when Run is pressed, so a half-typed number is never rewritten. */
export function readForm(
  fields: FormField[],
  values: FormValues,
): { args: JsonObject; faults: Record<string, string> } {
  const [args, faults]: [[string, unknown][], [string, string][]] = [[], []];
  for (const field of fields) {
    const text = own(values, field.name);
    try {
      const value = text === undefined ? undefined : parseField(field, text);
      if (value !== undefined) args.push([field.name, value]);
    } catch (error) {
      faults.push([
        field.name,
        error instanceof SyntaxError
          ? `This is not JSON. Write ${field.schema.type === "array" ? 'a list as ["a", "b"]' : 'text in "quotes"'}.`
          : (error as Error).message,
      ]);
    }
  }
  return { args: Object.fromEntries(args), faults: Object.fromEntries(faults) };
}

export function fillForm(fields: FormField[], args: JsonObject): FormValues {
  return Object.fromEntries(
    fields.map(({ name, control }) => {
      const value = own(args, name);
      return [
        name,
        value === null || (control === "text" && typeof value === "string") ? value : JSON.stringify(value),
      ];
    }),
  );
}

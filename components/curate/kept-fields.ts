// The fields that are ticked in an answer, and the JMESPath that keeps them.

import jmespath from "jmespath";
import { isObject } from "@/runtime/definition/json";

/** A value inside `lists` levels of lists. Without `fields`, all of it is kept. */
export interface Kept {
  lists: number;
  fields?: Map<string, Kept>;
}

/** What an answer is made of. The entries of a list are taken together. */
export interface Shape {
  lists: number;
  fields: Map<string, Shape>;
  example: unknown;
}

const MOST_DEPTH = 8;

export function shapeOf(values: unknown[], depth = 0): Shape {
  let [entries, lists] = [values.filter((value) => value !== null), 0];
  for (; entries.length > 0 && entries.every(Array.isArray); lists++)
    entries = entries.flat().filter((entry) => entry !== null);
  // Trimming a mixture of objects and other values would spoil the others.
  const objects = depth < MOST_DEPTH && entries.every(isObject) ? entries : [];
  const members = new Map<string, unknown[]>();
  for (const [key, value] of objects.flatMap(Object.entries))
    members.get(key)?.push(value) ?? members.set(key, [value]);
  const fields = new Map([...members].map(([key, all]) => [key, shapeOf(all, depth + 1)]));
  return { lists, fields, example: values.find((value) => value !== null && value !== "") ?? values[0] };
}

export const jmespathName = (key: string): string => (/^[A-Za-z_]\w*$/.test(key) ? key : JSON.stringify(key));

function write(start: string, { lists, fields }: Kept): string {
  if (!fields) return start;
  const members = [...fields].map(([key, kept]) => `${jmespathName(key)}: ${write(jmespathName(key), kept)}`);
  const path = start + "[*]".repeat(lists);
  return `${path}${path && "."}{${members.join(", ")}}`;
}

/** With nothing ticked there is no expression, and the whole answer is kept. */
export const selectFor = (kept: Kept | undefined): string | undefined => (kept && write("", kept)) || undefined;

interface Syntax {
  type: string;
  name?: string;
  value?: Syntax;
  children?: Syntax[];
}

function read({ type, children = [] }: Syntax): Kept {
  if (type === "MultiSelectHash")
    return { lists: 0, fields: new Map(children.map(({ name, value }) => [name as string, read(value as Syntax)])) };
  if (!children[1]) return { lists: 0 };
  const inner = read(children[1]);
  return { ...inner, lists: inner.lists + Number(type === "Projection") };
}

/** What an expression keeps, if ticking could have written exactly that expression. Otherwise it is the author's own. */
export function keptBy(select: string): Kept | undefined {
  try {
    const kept = read((jmespath as unknown as { compile(expression: string): Syntax }).compile(select));
    return selectFor(kept) === select ? kept : undefined;
  } catch {
    return undefined;
  }
}

/** `kept` with the field at `path` ticked or not. Undefined means that nothing in it is ticked. */
export function withTick(
  kept: Kept | undefined,
  shape: Shape,
  [key, ...rest]: string[],
  on: boolean,
): Kept | undefined {
  if (key === undefined) return on ? { lists: 0 } : undefined;
  const whole = [...shape.fields.keys()].map((name): [string, Kept] => [name, { lists: 0 }]);
  const fields = new Map(kept && !kept.fields ? whole : kept?.fields);
  const next = withTick(fields.get(key), shape.fields.get(key) as Shape, rest, on);
  if (next) fields.set(key, next);
  else fields.delete(key);
  // The answer's own order is kept. A field that this answer happens to lack stays, at the end.
  const order = [...new Set([...shape.fields.keys(), ...fields.keys()])].filter((name) => fields.has(name));
  return order.length > 0
    ? { lists: shape.lists, fields: new Map(order.map((name) => [name, fields.get(name) as Kept])) }
    : undefined;
}

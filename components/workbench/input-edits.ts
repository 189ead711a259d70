import { type Edit, editsBetween, type ItemRow } from "@/components/draft/edits";
import { withFields } from "@/components/items/item-edits";
import { readProperties, writeProperties } from "@/components/schema/properties";
import { argumentSchema, propertiesOf } from "@/runtime/definition/arguments";
import { isObject, type JsonObject, own } from "@/runtime/definition/json";
import type { Row } from "@/runtime/definition/rows";
import { followRemoval, followRename } from "@/runtime/references/rewrite";
import type { Target } from "@/runtime/references/uses";

// An input is given by its path: its name, after those of the inputs that it is a field of.

export const inputTarget = (item: ItemRow, path: string[]): Target & { kind: "input" } => ({
  kind: "input",
  item,
  name: path.at(-1) as string,
  within: path.slice(0, -1),
});

/** The names of the fields that `within` leads to. A list stands for its entries. */
function namesAt(schema: unknown, within: string[]): string[] {
  if (isObject(schema) && isObject(schema.items)) return namesAt(schema.items, within);
  const [first, ...rest] = within;
  return first === undefined ? Object.keys(propertiesOf(schema)) : namesAt(own(propertiesOf(schema), first), rest);
}

/** Without a name, the input is removed. */
function inSchema(schema: JsonObject, path: string[], name: string | undefined): JsonObject {
  if (isObject(schema.items)) return { ...schema, items: inSchema(schema.items, path, name) };
  const properties = readProperties(schema).flatMap((property) => {
    if (property.name !== path[0]) return [property];
    if (path.length > 1) return [{ ...property, schema: inSchema(property.schema as JsonObject, path.slice(1), name) }];
    return name === undefined ? [] : [{ ...property, name }];
  });
  return writeProperties(schema, properties);
}

function declared(row: Row, path: string[], name: string | undefined): Row {
  if (row.kind === "tools")
    return { ...row, body: { ...row.body, inputSchema: inSchema(row.body.inputSchema ?? {}, path, name) } };
  if (row.kind !== "prompts") return row;
  const changed = row.body.arguments?.flatMap((each) =>
    each.name !== path[0] ? [each] : name === undefined ? [] : [{ ...each, name }],
  );
  const { completions = {} } = row.body;
  return {
    ...row,
    body: {
      ...row.body,
      arguments: changed,
      completions: Object.keys(completions).length > 0 ? completions : undefined,
    },
  };
}

/** Renames an input or, without a name, removes it. Templates, SQL, code, suggestions and tests follow. */
export function changeInput(rows: Row[], row: ItemRow, path: string[], name: string | undefined): Edit[] {
  const target = inputTarget(row, path);
  // An undo comes later, when the input may be gone or its former name in use again.
  const names = namesAt(argumentSchema(row.body), target.within ?? []);
  if (!names.includes(target.name) || (name !== undefined && names.includes(name))) return [];
  const followed = name === undefined ? followRemoval(rows, target) : followRename(rows, target, name);
  return editsBetween(
    rows,
    followed.map((each) => (each.id === row.id ? declared(each, path, name) : each)),
  );
}

/** Gives a resource another URI or template. What embeds it follows, and so does what reads a variable that was renamed. */
export function changeAddress(rows: Row[], row: Row<"resources">, address: string): Edit[] {
  const { uri } = row.body;
  const fields = uri === undefined ? { uriTemplate: address } : { uri: address };
  const [was = [], now = []] = [row.body, { ...row.body, ...fields }].map((body) =>
    Object.keys(propertiesOf(argumentSchema(body))),
  );
  let followed = uri === undefined ? rows : followRename(rows, { kind: "resource", name: uri }, address);
  for (const [index, name] of was.entries()) {
    const [next, item] = [now[index] as string, followed.find(({ id }) => id === row.id) as ItemRow];
    if (was.length === now.length && !now.includes(name) && !was.includes(next))
      followed = followRename(followed, inputTarget(item, [name]), next);
  }
  return editsBetween(
    rows,
    followed.map((each) => (each.id === row.id ? (withFields(each as ItemRow, fields) as Row) : each)),
  );
}

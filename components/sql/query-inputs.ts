import { KINDS, readProperties, writeProperties } from "@/components/schema/properties";
import { parameterNames } from "@/runtime/definition/sql";
import type { JsonSchema, SqlHandler } from "@/runtime/definition/types";

const namesIn = ({ query, queryFrom }: SqlHandler): string[] =>
  queryFrom === undefined ? parameterNames(query) : [queryFrom];

/** A parameter becomes an input as it is typed. One that is gone takes its input along, unless the author has worked on that. */
export function followParameters(schema: JsonSchema | undefined, before: SqlHandler, after: SqlHandler): JsonSchema {
  const [old, names] = [namesIn(before), namesIn(after)];
  const kept = readProperties(schema).filter(
    ({ name, schema: each }) =>
      names.includes(name) || !old.includes(name) || JSON.stringify(each) !== JSON.stringify(KINDS.text),
  );
  const added = names
    .filter((name) => !kept.some((each) => each.name === name))
    .map((name) => ({ name, schema: KINDS.text, required: name === after.queryFrom }));
  return writeProperties(schema, [...kept, ...added]);
}

import { KINDS, type Property, readProperties, writeProperties } from "@/components/schema/properties";
import { isSameJson } from "@/runtime/definition/json";
import { parameterNames } from "@/runtime/definition/sql";
import type { JsonSchema, SqlHandler } from "@/runtime/definition/types";

/** The author's query and its inputs wait under this key of the handler while the model writes the statement. */
const SET_ASIDE = "x-query";

type Switchable = SqlHandler & {
  [SET_ASIDE]?: Pick<SqlHandler, "query" | "write" | "paging"> & { inputs?: Property[] };
};

/** A parameter becomes an input as it is typed. One that is gone takes its input along, unless the author has worked on that. */
export function followParameters(schema: JsonSchema | undefined, before: string, after: string): JsonSchema {
  const [old, names] = [parameterNames(before), parameterNames(after)];
  const kept = readProperties(schema).filter(
    ({ name, required, schema: each }) =>
      names.includes(name) || !old.includes(name) || required || !isSameJson(each, KINDS.text),
  );
  const added = names
    .filter((name) => !kept.some((each) => each.name === name))
    .map((name) => ({ name, schema: KINDS.text, required: false }));
  return writeProperties(schema, [...kept, ...added]);
}

/** The handler's fields and the inputs once the model writes the statement, or once the author does again. */
export function switchWriter(handler: Switchable, schema: JsonSchema | undefined): [Partial<Switchable>, JsonSchema] {
  const properties = readProperties(schema);
  if (handler.queryFrom === undefined) {
    const { query, write, paging } = handler;
    const inputs = properties.filter(({ name }) => parameterNames(query).includes(name) || name === paging?.sizeFrom);
    const others = properties.filter((each) => !inputs.includes(each) && each.name !== "sql");
    return [
      {
        query: undefined,
        write: undefined,
        paging: undefined,
        queryFrom: "sql",
        [SET_ASIDE]: query ? { query, write, paging, inputs } : undefined,
      },
      writeProperties(schema, [...others, { name: "sql", schema: KINDS.text, required: true }]),
    ];
  }
  const { query = "", write, paging, inputs = [] } = handler[SET_ASIDE] ?? {};
  const others = properties.filter(
    ({ name }) => name !== handler.queryFrom && !inputs.some((each) => each.name === name),
  );
  return [
    { query, write, paging, queryFrom: undefined, [SET_ASIDE]: undefined },
    writeProperties(schema, [...inputs, ...others]),
  ];
}

import type { Dialect } from "@/runtime/definition/database-url";
import type { JsonObject } from "@/runtime/definition/json";
import { freeName } from "@/runtime/definition/names";
import { type DatabaseTable, TABLE_QUERIES } from "@/runtime/definition/table-queries";
import type { Resource, Tool } from "@/runtime/definition/types";

export interface Source {
  /** The variable that holds the URL. */
  connection: string;
  dialect: Dialect;
}

export const DIALECT_NAMES: Record<Dialect, string> = { postgres: "PostgreSQL", mysql: "MySQL" };

const MOST_FILTERS = 8;

const quoted = (name: string, dialect: Dialect): string =>
  dialect === "mysql" ? `\`${name.replaceAll("`", "``")}\`` : `"${name.replaceAll('"', '""')}"`;

const words = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/\W+/g, "_")
    .replace(/^_+|_+$/g, "")
    .slice(0, 48);

export const plainName = ({ name }: DatabaseTable): string => name.replace(/["`]/g, "");

/** Undefined for a type that nobody filters by equality. */
function filterSchema(type: string): JsonObject | undefined {
  if (type.endsWith("[]")) return undefined;
  if (/^(boolean|tinyint\(1\))/.test(type)) return { type: "boolean" };
  if (/^((tiny|small|medium|big)int|int|integer)\b/.test(type)) return { type: "integer" };
  if (type === "date") return { type: "string", description: "As 2026-01-31" };
  return /^(character|(var)?char|text|citext|uuid|enum)\b/.test(type) ? { type: "string" } : undefined;
}

/** Lists a table's rows, with an optional filter for each of its keys and first few columns. */
export function tableTool(table: DatabaseTable, { connection, dialect }: Source): Tool {
  const names = ["limit"];
  const filters = table.columns
    .filter(({ type }) => filterSchema(type))
    .toSorted((a, b) => Number(Boolean(b.key || b.references)) - Number(Boolean(a.key || a.references)))
    .slice(0, MOST_FILTERS)
    .map(({ name, type, comment }) => {
      const input = freeName(words(name).replace(/^(?=\d|$)/, "column_"), names);
      names.push(input);
      return {
        input,
        column: quoted(name, dialect),
        schema: { ...filterSchema(type), ...(comment && { description: comment }) },
      };
    });
  const list = (columns: DatabaseTable["columns"]): string =>
    columns.map(({ name }) => quoted(name, dialect)).join(", ");
  const keys = table.columns.filter(({ key }) => key);
  const query = [
    `select ${list(table.columns)}`,
    `from ${table.name}`,
    ...filters.map(
      ({ input, column }, index) => `${index === 0 ? "where" : "  and"} (:${input} is null or ${column} = :${input})`,
    ),
    ...(keys.length > 0 ? [`order by ${list(keys)}`] : []),
    "limit :limit",
  ];
  const limit = { type: "integer", description: "The most rows to return", minimum: 1, maximum: 500, default: 50 };
  return {
    name: `list_${words(table.name).toLowerCase() || "rows"}`,
    description:
      `Lists rows of ${plainName(table)} that equal each filter that is given. ${table.comment ?? ""}`.trim(),
    inputSchema: {
      type: "object",
      properties: Object.fromEntries([...filters.map(({ input, schema }) => [input, schema]), ["limit", limit]]),
    },
    annotations: { readOnlyHint: true },
    handler: { type: "sql", connection, query: query.join("\n") },
  };
}

export function schemaResource({ connection, dialect }: Source): Resource {
  return {
    name: "schema",
    uri: `${dialect}://${connection.toLowerCase().replaceAll("_", "-")}/schema`,
    description: "The database's tables, with their columns and keys.",
    mimeType: "application/json",
    handler: { type: "sql", connection, query: TABLE_QUERIES[dialect] },
  };
}

/** Many hosts never show resources to the model, so the description names the tables itself. */
export function queryTool(tables: DatabaseTable[], { connection, dialect }: Source): Tool {
  const outline = (table: DatabaseTable): string =>
    `${plainName(table)}(${table.columns.map(({ name }) => name).join(", ")})`;
  // Claude Code cuts a description at 2 KB.
  const known = [tables.map(outline), tables.map(plainName)]
    .map((each) => each.join(", "))
    .find((text) => text && new Blob([text]).size < 1_700);
  return {
    name: "query",
    description: `Runs one read-only ${DIALECT_NAMES[dialect]} statement. information_schema describes the tables and columns.${known ? ` Tables: ${known}` : ""}`,
    inputSchema: {
      type: "object",
      properties: { sql: { type: "string", description: "One SELECT statement" } },
      required: ["sql"],
    },
    annotations: { readOnlyHint: true },
    handler: { type: "sql", connection, queryFrom: "sql" },
  };
}

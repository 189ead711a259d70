import type { Dialect } from "@/runtime/definition/database-url";
import { type DatabaseTable, TABLE_QUERIES } from "@/runtime/definition/table-queries";
import type { Resource, Tool } from "@/runtime/definition/types";

export interface Source {
  /** The variable that holds the URL. */
  connection: string;
  dialect: Dialect;
}

export const DIALECT_NAMES: Record<Dialect, string> = { postgres: "PostgreSQL", mysql: "MySQL" };

export const plainName = ({ name }: DatabaseTable): string => name.replace(/["`]/g, "");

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

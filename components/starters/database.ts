import { type Definition, FORMAT } from "@/runtime/definition/types";

// Both queries run on PostgreSQL and on MySQL.
export const database: Definition = {
  format: FORMAT,
  name: "sql-explorer",
  version: "1.0.0",
  title: "SQL explorer",
  description: "Answer questions from a database, without changing it.",
  instructions: "Find the tables and columns with find_columns, then ask with query.",
  env: [{ name: "DATABASE_URL", description: "The database's URL", secret: true }],
  tools: [
    {
      name: "find_columns",
      description: "List the database's tables and columns.",
      inputSchema: { type: "object", properties: { table: { type: "string", description: "Only this table" } } },
      annotations: { readOnlyHint: true },
      handler: {
        type: "sql",
        connection: "DATABASE_URL",
        query: `select table_name as "table", column_name as "column", data_type as "type"
from information_schema.columns
where table_schema not in ('information_schema', 'pg_catalog', 'mysql', 'performance_schema', 'sys')
  -- An input that is left out is NULL, which makes this filter optional.
  and (:table is null or table_name = :table)
order by table_name, ordinal_position`,
      },
    },
    {
      name: "query",
      description: "Run one read-only SQL statement.",
      inputSchema: {
        type: "object",
        properties: { sql: { type: "string", description: "One SELECT statement" } },
        required: ["sql"],
      },
      annotations: { readOnlyHint: true },
      handler: { type: "sql", connection: "DATABASE_URL", queryFrom: "sql", maxRows: 200 },
    },
  ],
  tests: [
    {
      name: "The database answers",
      tool: "query",
      arguments: { sql: "select 1 as one" },
      live: true,
      expect: { includes: { rows: [{ one: 1 }] } },
    },
  ],
};

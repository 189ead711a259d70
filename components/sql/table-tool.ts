import type { Dialect } from "@/runtime/definition/database-url";
import type { JsonObject } from "@/runtime/definition/json";
import { CURSOR } from "@/runtime/definition/listed-schemas";
import { freeName } from "@/runtime/definition/names";
import { MOMENT_PATTERN } from "@/runtime/definition/sql";
import type { DatabaseTable } from "@/runtime/definition/table-queries";
import type { Tool } from "@/runtime/definition/types";
import { plainName, type Source } from "./starting-items";

type Column = DatabaseTable["columns"][number];

interface Filter {
  suffix: string;
  operator: string;
  schema: JsonObject;
}

const MOST_FILTERED_COLUMNS = 8;

const quoted = (name: string, dialect: Dialect): string =>
  dialect === "mysql" ? `\`${name.replaceAll("`", "``")}\`` : `"${name.replaceAll('"', '""')}"`;

const words = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/\W+/g, "_")
    .replace(/^_+|_+$/g, "")
    .slice(0, 48);

/** MySQL has an enum's values in its type. */
const choicesOf = ({ type, choices }: Column): string[] | undefined =>
  type.startsWith("enum(")
    ? Array.from(type.matchAll(/'((?:[^']|'')*)'/g), ([, value = ""]) =>
        value.replaceAll("''", "'").replaceAll("\\\\", "\\"),
      )
    : choices;

function rangeOf(type: string, dialect: Dialect): Filter[] {
  const hasZone = dialect === "postgres" ? type.includes("with time zone") : type.startsWith("timestamp");
  const example = type === "date" ? "2026-01-31" : hasZone ? "2026-01-31T09:00:00Z" : "2026-01-31 09:00:00";
  const bound = (suffix: string, operator: string, word: string): Filter => ({
    suffix,
    operator,
    schema: {
      type: "string",
      ...(hasZone && dialect === "mysql" && { pattern: MOMENT_PATTERN }),
      description: `${word}, as ${example}`,
    },
  });
  // With a time, "up to 31 January" would leave out that day, so the end is one that is not included.
  return [
    bound("_from", ">=", "The earliest"),
    type === "date" ? bound("_to", "<=", "The latest") : bound("_before", "<", "Earlier than this"),
  ];
}

/** There are none for a type that nobody filters by. */
function filtersOf(column: Column, dialect: Dialect): Filter[] {
  const [{ type }, choices] = [column, choicesOf(column)];
  const equal = (schema: JsonObject): Filter[] => [{ suffix: "", operator: "=", schema }];
  if (type.endsWith("[]")) return [];
  if (choices?.length) return equal({ type: "string", enum: choices });
  if (/^(date|datetime|timestamp)\b/.test(type)) return rangeOf(type, dialect);
  if (/^(boolean|tinyint\(1\))/.test(type)) return equal({ type: "boolean" });
  if (/^((tiny|small|medium|big)int|int|integer)\b/.test(type)) return equal({ type: "integer" });
  return /^(character|(var)?char|text|citext|uuid)\b/.test(type) ? equal({ type: "string" }) : [];
}

export const mayHoldEmail = ({ type }: Column): boolean =>
  /^(character|(var)?char|text|citext)\b(?!.*\[\]$)/.test(type);

/** Keys are filtered by first, and then choices and dates. */
const rank = (column: Column): number =>
  column.key || column.references ? 0 : choicesOf(column) || /^(date|timestamp)/.test(column.type) ? 1 : 2;

/** Lists a table's rows a page at a time, with optional filters. With `owner`, only those that have the caller's email in that column. */
export function tableTool(table: DatabaseTable, { connection, dialect }: Source, owner?: Column): Tool {
  const names = ["limit", CURSOR];
  const filterable = table.columns.filter((column) => filtersOf(column, dialect).length > 0);
  const filters = filterable
    .filter((column) => column !== owner)
    .toSorted((a, b) => rank(a) - rank(b))
    .slice(0, MOST_FILTERED_COLUMNS)
    .flatMap((column) =>
      filtersOf(column, dialect).map(({ suffix, operator, schema }) => {
        const input = freeName(words(column.name).replace(/^(?=\d|$)/, "column_") + suffix, names);
        names.push(input);
        const description = [column.comment, schema.description].filter(Boolean).join(". ");
        const condition = `(:${input} is null or ${quoted(column.name, dialect)} ${operator} :${input})`;
        return { input, condition, schema: { ...schema, ...(description && { description }) } };
      }),
    );
  const list = (columns: Column[]): string => columns.map(({ name }) => quoted(name, dialect)).join(", ");
  // Pages need an order. Without a key, every column that is known to have one gives it.
  const keys = table.columns.filter(({ key }) => key);
  const ordered = table.columns.filter(
    (column) => filterable.includes(column) || /^(numeric|decimal|real|double|float|time)/.test(column.type),
  );
  const order = keys.length > 0 ? keys : ordered;
  // A verified email is in lower case. MySQL's usual collations would also take "é" for "e", so there bytes are compared.
  const isOwn = owner && `${dialect === "mysql" ? "binary " : ""}lower(${quoted(owner.name, dialect)}) = :caller.email`;
  const conditions = [...(isOwn ? [isOwn] : []), ...filters.map(({ condition }) => condition)];
  const query = [
    `select ${list(table.columns)}`,
    `from ${table.name}`,
    ...conditions.map((condition, index) => `${index === 0 ? "where" : "  and"} ${condition}`),
    ...(order.length > 0 ? [`order by ${list(order)}`] : []),
  ];
  const limit = { type: "integer", description: "The most rows on a page", minimum: 1, maximum: 500, default: 50 };
  return {
    name: `list_${owner ? "my_" : ""}${words(table.name).toLowerCase() || "rows"}`,
    description:
      `Lists the ${owner ? "caller's own " : ""}rows of ${plainName(table)} that fit each filter that is given. ${table.comment ?? ""}`.trim(),
    inputSchema: {
      type: "object",
      properties: Object.fromEntries([...filters.map(({ input, schema }) => [input, schema]), ["limit", limit]]),
    },
    annotations: { readOnlyHint: true },
    handler: { type: "sql", connection, query: query.join("\n"), paging: { type: "offset", sizeFrom: "limit" } },
  };
}

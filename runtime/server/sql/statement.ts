import type { Dialect } from "../../definition/database-url";
import { type JsonObject, own } from "../../definition/json";
import { type SqlToken, statementsOf, tokenize } from "../../definition/sql";
import { CallFailure } from "../failure";
import type { Statement } from "./driver";

type Bound = Pick<Statement, "text" | "values">;

const READS = /^[\s(]*(select|with|values|table|show|explain|describe|desc)\b/i;

const codeOf = (tokens: SqlToken[]): string =>
  tokens.map(({ kind, text }) => (kind === "comment" ? " " : kind === "quoted" ? "''" : text)).join("");

function onlyStatement(text: string, dialect: Dialect): SqlToken[] {
  const statements = statementsOf(tokenize(text, dialect));
  if (statements.length === 1) return statements[0] as SqlToken[];
  throw new CallFailure(
    "invalid_arguments",
    `Only one SQL statement can run in a call, and this is ${statements.length} statements.`,
  );
}

/** The author's query, with each `:name` bound to its argument. */
export function bindQuery(query: string, args: JsonObject, dialect: Dialect): Bound {
  const tokens = onlyStatement(query, dialect);
  const values: unknown[] = [];
  const numbers = new Map<string, number>();
  const pieces = tokens.map(({ kind, text }, index) => {
    if (kind !== "parameter") return text;
    const value = own(args, text.slice(1)) ?? null;
    if (dialect === "mysql") {
      values.push(value);
      return "?";
    }
    // PostgreSQL cannot tell the type of a parameter from ":x is null", which is how a filter is made optional.
    if (/^\s+is\s+(not\s+)?null\b/i.test(codeOf(tokens.slice(index + 1, index + 4))))
      return `$${values.push(value)}::text`;
    if (!numbers.has(text)) numbers.set(text, values.push(value));
    return `$${numbers.get(text)}`;
  });
  return { text: pieces.join(""), values };
}

/** The read-only transaction is the guard. This adds what it lets through: session settings, programs and files. */
export function modelsQuery(given: unknown, name: string, dialect: Dialect): Bound {
  if (typeof given !== "string") throw new CallFailure("invalid_arguments", `"${name}" must be an SQL statement.`);
  const tokens = onlyStatement(given, dialect);
  const code = codeOf(tokens);
  if (!READS.test(code) || /(outfile|dumpfile)\s*''/i.test(code)) {
    throw new CallFailure(
      "invalid_arguments",
      "This runs in a read-only transaction. Send one SELECT, WITH, SHOW or EXPLAIN statement.",
    );
  }
  return { text: tokens.map(({ text }) => text).join(""), values: [] };
}

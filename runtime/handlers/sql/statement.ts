import type { Dialect } from "../../definition/database-url";
import { type JsonObject, own } from "../../definition/json";
import { type SqlToken, statementsOf, tokenize } from "../../definition/sql";
import { CallFailure } from "../../server/failure";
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

/** The author's query, with each `:name` bound to its argument. A list fills `in (:name)`. */
export function bindQuery(query: string, args: JsonObject, dialect: Dialect): Bound {
  const tokens = onlyStatement(query, dialect);
  const values: unknown[] = [];
  const numbers = new Map<string, number>();
  let text = "";
  for (const [index, token] of tokens.entries()) {
    if (token.kind !== "parameter") {
      // With a line break for a comment, the checks below see only code.
      text += token.kind === "comment" && !token.text.startsWith("/*+") ? "\n" : token.text;
      continue;
    }
    const value = own(args, token.text.slice(1)) ?? null;
    const next = codeOf(tokens.slice(index + 1, index + 4));
    const list = Array.isArray(value) && /^\s*\)/.test(next) ? /\b(not\s+)?in\s*\(\s*$/i.exec(text) : null;
    if (dialect === "mysql") {
      const members = list ? (value as unknown[]) : [value];
      for (const member of members) values.push(member);
      text += members.map(() => "?").join(", ") || "select null from dual where false";
    } else if (list) {
      text = `${text.slice(0, list.index)}${list[1] ? "<> all" : "= any"}($${values.push(value)}`;
    } else if (/^\s+is\s+(not\s+)?null\b/i.test(next)) {
      // PostgreSQL cannot tell the type of a parameter from ":x is null", which is how a filter is made optional.
      text += `$${values.push(value)}::text`;
    } else if (Array.isArray(value) && /^\s*(::|as\s)\s*jsonb?\b(?!\s*\[)/i.test(next)) {
      text += `$${values.push(JSON.stringify(value))}`;
    } else {
      if (!numbers.has(token.text)) numbers.set(token.text, values.push(value));
      text += `$${numbers.get(token.text)}`;
    }
  }
  return { text, values };
}

/** The read-only transaction is the guard. This adds what it lets through: session settings, programs and files. */
export function modelsQuery(given: unknown, name: string, dialect: Dialect): Bound {
  if (typeof given !== "string") throw new CallFailure("invalid_arguments", `"${name}" must be an SQL statement.`);
  const tokens = onlyStatement(given, dialect);
  const code = codeOf(tokens);
  if (!READS.test(code) || (/into/i.test(code) && /(outfile|dumpfile)\b/i.test(code))) {
    throw new CallFailure(
      "invalid_arguments",
      "This runs in a read-only transaction. Send one SELECT, WITH, SHOW or EXPLAIN statement.",
    );
  }
  return { text: tokens.map(({ text }) => text).join(""), values: [] };
}

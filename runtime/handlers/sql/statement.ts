import type { Dialect } from "../../definition/database-url";
import { isObject, type JsonObject, own } from "../../definition/json";
import { type SqlToken, statementsOf, tokenize } from "../../definition/sql";
import { CallFailure } from "../../server/failure";
import type { Statement } from "./driver";

export interface Bound extends Pick<Statement, "text" | "values">, Pick<Binding, "typed"> {
  /** For PostgreSQL: the number of each parameter, as in $1. */
  numbers?: Map<string, number>;
}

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

const ALL_MOMENTS = "moments";
const ER_TRUNCATED_WRONG_VALUE = 1292;

export interface Binding {
  /** The parameters that the database is told the type of, because it has refused the statement without. */
  typed?: ReadonlySet<string>;
  /** The parameters whose texts are moments in time, as RFC 3339 writes them. */
  moments?: readonly string[];
}

function postgresType(value: unknown): string {
  if (Array.isArray(value)) {
    const types = new Set(value.flat(9).flatMap((entry) => (entry === null ? [] : [postgresType(entry)])));
    return `${types.has("numeric") ? "numeric" : ([...types][0] ?? "text")}[]`;
  }
  if (typeof value === "number") return Number.isSafeInteger(value) ? "bigint" : "numeric";
  if (value instanceof Date) return "timestamptz";
  if (value instanceof Uint8Array) return "bytea";
  return typeof value === "boolean" ? "boolean" : isObject(value) ? "jsonb" : "text";
}

/** MariaDB reads no time zone in a text, so a moment goes as UTC, and the database turns it into the session's time. */
function mysqlValue(value: unknown, isMoment: boolean): [placeholder: string, value: unknown] {
  const hasZone = isMoment && typeof value === "string" && /(Z|[+-]\d\d:\d\d)$/i.test(value);
  const moment = value instanceof Date || hasZone ? new Date(value) : undefined;
  if (!moment || Number.isNaN(moment.getTime())) return ["?", value];
  const [seconds, milliseconds] = moment.toISOString().replace("T", " ").split(/[.Z]/);
  const fraction = (typeof value === "string" ? /\.(\d{1,6})/.exec(value)?.[1] : milliseconds)?.replace(/0+$/, "");
  const type = fraction ? "datetime(6)" : "datetime";
  return [
    `convert_tz(cast(? as ${type}), '+00:00', @@session.time_zone)`,
    fraction ? `${seconds}.${fraction}` : seconds,
  ];
}

/** The author's query, with each `:name` bound to its argument. A list fills `in (:name)`. */
export function bindQuery(query: string, args: JsonObject, dialect: Dialect, { typed, moments }: Binding = {}): Bound {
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
    const name = token.text.slice(1);
    const value = own(args, name) ?? null;
    const next = codeOf(tokens.slice(index + 1, index + 4));
    const list = Array.isArray(value) && /^\s*\)/.test(next) ? /\b(not\s+)?in\s*\(\s*$/i.exec(text) : null;
    if (dialect === "mysql") {
      // In a comparison, the database would drop the zone without a word. Elsewhere the text may be what is wanted.
      const isCompared =
        /\b(where|having|on(?!\s+duplicate))\b/i.test(text) &&
        (/([=<>]|\bbetween|\band|\bin\s*\()\s*$/i.test(text) || /^\s*([=<>]|between\b)/i.test(next));
      const isMoment = moments?.includes(name) === true && (isCompared || typed?.has(ALL_MOMENTS) === true);
      const members = (list ? (value as unknown[]) : [value]).map((each) => mysqlValue(each, isMoment));
      for (const [, member] of members) values.push(member);
      text += members.map(([placeholder]) => placeholder).join(", ") || "select null from dual where false";
    } else if (list) {
      text = `${text.slice(0, list.index)}${list[1] ? "<> all" : "= any"}($${values.push(value)}`;
    } else if (/^\s+is\s+(not\s+)?null\b/i.test(next)) {
      // PostgreSQL cannot tell the type of a parameter from ":x is null", which is how a filter is made optional.
      text += `$${values.push(value)}::text`;
    } else if (Array.isArray(value) && /^\s*(::|as\s)\s*jsonb?\b(?!\s*\[)/i.test(next)) {
      text += `$${values.push(JSON.stringify(value))}`;
    } else {
      // Each use of a name has a parameter of its own once one needs a type, so that the others keep theirs.
      const use = typed?.size ? `${name} ${index}` : name;
      if (!numbers.has(use)) numbers.set(use, values.push(value));
      text += `$${numbers.get(use)}${typed?.has(use) ? `::${postgresType(value)}` : ""}`;
    }
  }
  return { text, values, numbers, typed };
}

/**
 * After a database has refused a parameter for want of its type: the parameters to give a type in the next try. It is undefined
 * if there is nothing left to try, or the error is another. The refused statement has been rolled back.
 */
export function typesToTry(
  error: unknown,
  { numbers = new Map(), values, typed = new Set() }: Bound,
): Set<string> | undefined {
  const { code, errno, message } = error as { code?: string; errno?: number; message: string };
  if (errno === ER_TRUNCATED_WRONG_VALUE)
    return /'\d{4}-\d\d-\d\dT/i.test(message) && !typed.has(ALL_MOMENTS) ? new Set([ALL_MOMENTS]) : undefined;
  // These are indeterminate_datatype, ambiguous_parameter, ambiguous_function and datatype_mismatch.
  const isUnknown =
    code === "42P18" || code === "42P08" || code === "42725" || (code === "42804" && /unknown/.test(message));
  if (!isUnknown || numbers.size === 0) return undefined;
  // The second try only gives each use of a name its own parameter, which no use is named for.
  if (typed.size === 0) return new Set([""]);
  const open = [...numbers].filter(([use]) => !typed.has(use));
  const named = open.filter(([, number]) => `$${number}` === /\$\d+/.exec(message)?.[0]);
  // A text may stand for any type, such as a date, so it is the last to be pinned down.
  const plain = open.filter(([, number]) => typeof (values[number - 1] ?? "") !== "string");
  const chosen = [named, plain, open].find(({ length }) => length > 0);
  return chosen && new Set([...typed, ...chosen.map(([use]) => use)]);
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

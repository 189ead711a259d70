import type { Dialect } from "./database-url";

/** `quoted` is a string or a quoted name, and `parameter` is `:name`. The texts, joined, are the query. */
export interface SqlToken {
  kind: "code" | "quoted" | "comment" | "parameter" | "semicolon";
  text: string;
}

// Each pattern finds the start of the next token that is not plain code. A colon after a name or a digit is a slice or a label.
const PARAMETER = String.raw`(?<![\p{L}\p{N}_:]):(?:caller\.\w+|[A-Za-z_]\w*)`;
const STARTS = {
  postgres: new RegExp(
    String.raw`(?<![\p{L}\p{N}_$])(?:[Ee]'|\$(?:[\p{L}_][\p{L}\p{N}_]*)?\$)|['";]|--|/\*|${PARAMETER}`,
    "gu",
  ),
  // MySQL runs what is inside /*! and /*M!, so those are code.
  mysql: new RegExp(String.raw`['"\x60;#]|--(?=\s|$)|/\*(?!M?!)|${PARAMETER}`, "gu"),
};

function quoteEnd(text: string, from: number, quote: string, backslashes: boolean): number {
  for (let at = from; at < text.length; at++) {
    if (backslashes && text[at] === "\\") at++;
    else if (text[at] === quote && text[++at] !== quote) return at;
  }
  return text.length;
}

function blockCommentEnd(text: string, from: number, nests: boolean): number {
  const marks = nests ? /\/\*|\*\//g : /\*\//g;
  marks.lastIndex = from;
  for (let depth = 1, mark = marks.exec(text); mark; mark = marks.exec(text)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return text.length;
}

/** The kind and the end of the token that `opening` begins. One that is never closed runs to the end. */
function tokenAfter(text: string, opening: string, from: number, dialect: Dialect): [SqlToken["kind"], number] {
  if (opening === ";") return ["semicolon", from];
  if (opening.startsWith(":")) return ["parameter", from];
  if (opening === "/*") return ["comment", blockCommentEnd(text, from, dialect === "postgres")];
  if (opening === "--" || opening === "#") {
    const lineEnd = dialect === "postgres" ? /[\r\n]|$/g : /\n|$/g;
    lineEnd.lastIndex = from;
    return ["comment", lineEnd.exec(text)?.index ?? text.length];
  }
  if (opening.startsWith("$")) {
    const closing = text.indexOf(opening, from);
    return ["quoted", closing === -1 ? text.length : closing + opening.length];
  }
  const backslashes = dialect === "mysql" ? opening !== "`" : opening.length === 2;
  return ["quoted", quoteEnd(text, from, opening.slice(-1), backslashes)];
}

export function tokenize(text: string, dialect: Dialect): SqlToken[] {
  const tokens: SqlToken[] = [];
  const starts = new RegExp(STARTS[dialect]);
  let done = 0;
  for (let found = starts.exec(text); found; found = starts.exec(text)) {
    const [kind, end] = tokenAfter(text, found[0], starts.lastIndex, dialect);
    if (found.index > done) tokens.push({ kind: "code", text: text.slice(done, found.index) });
    tokens.push({ kind, text: text.slice(found.index, end) });
    done = starts.lastIndex = end;
  }
  return done < text.length ? [...tokens, { kind: "code", text: text.slice(done) }] : tokens;
}

/** The tokens of each statement that holds more than comments. */
export function statementsOf(tokens: SqlToken[]): SqlToken[][] {
  const statements: SqlToken[][] = [[]];
  for (const token of tokens) {
    if (token.kind === "semicolon") statements.push([]);
    else statements.at(-1)?.push(token);
  }
  return statements.filter((each) => each.some(({ kind, text }) => kind !== "comment" && text.trim() !== ""));
}

/** For checks and forms, which do not have the connection's URL. The two differ only in queries that show which they are. */
export function tokenizeEither(text: string): SqlToken[] {
  const tokens = tokenize(text, "postgres");
  const endsInString = tokenize(`${text}\n;`, "postgres").at(-1)?.kind !== "semicolon";
  const isMysql =
    endsInString || tokens.some((token) => token.kind === "code" && /`|(^|\s)# +[a-z]{2}/i.test(token.text));
  return isMysql ? tokenize(text, "mysql") : tokens;
}

/** Those of the caller, such as `caller.email`, are included. */
export function allParameterNames(query = ""): string[] {
  return [...new Set(tokenizeEither(query).flatMap(({ kind, text }) => (kind === "parameter" ? [text.slice(1)] : [])))];
}

export const isCallers = (parameter: string): boolean => parameter.startsWith("caller.");

/** The parameters that are inputs. */
export const parameterNames = (query = ""): string[] => allParameterNames(query).filter((name) => !isCallers(name));

/** The query's own words, without what is in quotes, comments and brackets. */
export function outerCode(query: string): string {
  const code = tokenizeEither(query)
    .map(({ kind, text }) => (kind === "code" ? text : " "))
    .join("");
  let depth = 0;
  return code.replace(/[()]|[^()]+/g, (piece) => {
    depth += piece === "(" ? 1 : piece === ")" ? -1 : 0;
    return depth === 0 ? piece : " ";
  });
}

export const limitsItself = (query: string): boolean =>
  /\b(limit|offset|fetch\s+(first|next))\b/i.test(outerCode(query));

/** A time as rows show it, or with its zone. The format `date-time` would refuse a value that was copied from a row. */
export const MOMENT_PATTERN = "^[0-9-]{10}([T ][0-9:.]+(Z|[+-][0-9]{2}:[0-9]{2})?)?$";

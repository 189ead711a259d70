export interface UriVariable {
  name: string;
  /** Written with `*`: its value is a list. */
  list: boolean;
  /** Whether a URI can match without it. */
  optional: boolean;
}

export type UriValues = Record<string, string | string[]>;

interface Expression {
  operator: string;
  variables: UriVariable[];
}

const VARIABLE = /^((?:\w|%[0-9a-f]{2})(?:[\w.-]|%[0-9a-f]{2})*)(\*|:[1-9]\d{0,3})?$/i;

/** For each operator outside the query: what starts its expansion, what joins values, and what a value may hold. */
const OPERATORS: Record<string, { first: string; separator: string; value: string }> = {
  "": { first: "", separator: ",", value: "[^/?#]" },
  "+": { first: "", separator: ",", value: "[^]" },
  "#": { first: "#", separator: ",", value: "[^]" },
  ".": { first: ".", separator: ".", value: "[^/?#]" },
  "/": { first: "/", separator: "/", value: "[^/?#]" },
  ";": { first: ";", separator: ";", value: "[^/?#]" },
};

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

function parseExpression(text: string): Expression {
  const operator = /^[+#./;?&]/.exec(text)?.[0] ?? "";
  const variables = text
    .slice(operator.length)
    .split(",")
    .map((spec, index): UriVariable => {
      const match = VARIABLE.exec(spec);
      if (!match) throw new Error(`{${text}} is not a valid expression; write {name} with letters, digits and _`);
      const optional = index > 0 || (operator !== "" && operator !== "+");
      return { name: match[1] as string, list: match[2] === "*", optional };
    });
  return { operator, variables };
}

function readNamed(pairs: string[], variables: UriVariable[]): [string, string | string[]][] {
  return variables.flatMap(({ name, list }): [string, string | string[]][] => {
    const values = pairs
      .filter((pair) => pair === name || pair.startsWith(`${name}=`))
      .map((pair) => decodeURIComponent(pair.slice(name.length + 1)));
    return values.length === 0 ? [] : [[name, list ? values : (values[0] as string)]];
  });
}

function readExpression(text: string, { operator, variables }: Expression): [string, string | string[]][] {
  const { separator } = OPERATORS[operator] as { separator: string };
  const pieces = text.split(separator);
  if (operator === ";") return readNamed(pieces, variables);
  return variables.flatMap(({ name, list }, index): [string, string | string[]][] => {
    if (pieces.length === 0) return [];
    const later = variables.length - index - 1;
    // A list, or the last variable, takes all that the variables after it do not need.
    const taken = pieces.splice(0, list || later === 0 ? Math.max(1, pieces.length - later) : 1);
    return [[name, list ? taken.map(decodeURIComponent) : decodeURIComponent(taken.join(separator))]];
  });
}

function patternOf({ operator, variables }: Expression): string {
  const { first, value } = OPERATORS[operator] as { first: string; value: string };
  if (first === "") return `(${value}+?)`;
  if (operator !== "/") return `(?:${escaped(first)}(${value}*${operator === "." ? "" : "?"}))?`;
  const more = variables.some(({ list }) => list) ? "*" : `{0,${variables.length - 1}}`;
  return `(?:\\/(${value}*?(?:\\/${value}*?)${more}))?`;
}

/**
 * An RFC 6570 template, read backwards: from a URI to its variables. The SDK's matcher leaves values encoded and
 * wants every query variable, in order.
 */
export class UriTemplate {
  readonly variables: UriVariable[];
  readonly #path: Expression[] = [];
  readonly #query: UriVariable[] = [];
  readonly #pattern: RegExp;

  /** Throws if the text is not a template. */
  constructor(template: string) {
    let pattern = "";
    const all: UriVariable[] = [];
    for (const [index, part] of template.split(/\{([^{}]*)\}/).entries()) {
      if (index % 2 === 0) {
        if (/[{}]/.test(part)) throw new Error("A { or } has no partner");
        // A client may or may not have encoded a literal space or letter outside ASCII.
        pattern += escaped(part).replace(/[^!-~]/gu, (letter) => `(?:${letter}|${encodeURI(letter)})`);
        continue;
      }
      const expression = parseExpression(part);
      all.push(...expression.variables);
      if (expression.operator === "?" || expression.operator === "&") {
        if (this.#query.length === 0) pattern += `(?:${escaped(expression.operator)}[^#]*)?`;
        this.#query.push(...expression.variables);
      } else {
        this.#path.push(expression);
        pattern += patternOf(expression);
      }
    }
    this.variables = [...new Map(all.map((variable) => [variable.name, variable])).values()];
    this.#pattern = new RegExp(`^${pattern}$`);
  }

  /** Values are decoded once. A URI with a malformed escape matches nothing. */
  match(uri: string): UriValues | undefined {
    const match = this.#pattern.exec(uri);
    if (!match) return undefined;
    try {
      const inPath = this.#path.flatMap((expression, index) => {
        const text = match[index + 1];
        return text === undefined ? [] : readExpression(text, expression);
      });
      const pairs = /\?([^#]*)/.exec(uri)?.[1]?.split("&") ?? [];
      return Object.fromEntries([...inPath, ...readNamed(pairs, this.#query)]);
    } catch {
      return undefined;
    }
  }
}

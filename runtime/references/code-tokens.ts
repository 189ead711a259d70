import jsTokens from "js-tokens";

export interface Token {
  type: "name" | "string" | "other";
  text: string;
  start: number;
  end: number;
  /** How many brackets are open around it. A bracket is outside itself. */
  depth: number;
  /** The index of the bracket that is open around it, or -1. */
  outer: number;
  /** For a bracket that opens, the index of the one that closes it. */
  close?: number;
}

const TYPES: Record<string, Token["type"]> = { IdentifierName: "name", StringLiteral: "string" };

/** The tokens of JavaScript or TypeScript, without spaces and comments. Half-written code is read as far as it goes. */
export function codeTokens(source: string): Token[] {
  const tokens: Token[] = [];
  const open: number[] = [];
  let at = 0;
  // TypeScript's postfix ! is blanked, since a / after it would be read as the start of a regular expression.
  for (const { type, value } of jsTokens(source.replace(/(?<=[\w$)\]])!(?!=)/g, " "))) {
    const start = at;
    at += value.length;
    if (/Comment$|^WhiteSpace$|^LineTerminator/.test(type)) continue;
    const text = source.slice(start, at);
    const opener = type === "Punctuator" && /^[)\]}]$/.test(text) ? tokens[open.pop() ?? -1] : undefined;
    if (opener) opener.close = tokens.length;
    tokens.push({ type: TYPES[type] ?? "other", text, start, end: at, depth: open.length, outer: open.at(-1) ?? -1 });
    if (type === "Punctuator" && /^[([{]$/.test(text)) open.push(tokens.length - 1);
  }
  return tokens;
}

/** Whether the tokens from `index` on have these texts. */
export const reads = (tokens: Token[], index: number, ...texts: string[]): boolean =>
  texts.every((text, offset) => tokens[index + offset]?.text === text);

/** A name as it stands, or the text of a string. */
export function nameIn({ type, text }: Token): string {
  if (type !== "string") return text;
  try {
    return JSON.parse(text);
  } catch {
    return text.slice(1, -1);
  }
}

/** The indexes at which the members of the object that opens at `open` begin. */
export function memberStarts(tokens: Token[], open: number): number[] {
  const starts: number[] = [];
  for (let index = open + 1; tokens[index]?.outer === open; index = (tokens[index]?.close ?? index) + 1)
    if (index === open + 1 || reads(tokens, index - 1, ",")) starts.push(index);
  return starts;
}

export const isIdentifier = (name: string): boolean => /^[A-Za-z_$][\w$]*$/.test(name);

export interface Access {
  name: string;
  span: [start: number, end: number];
  spell(name: string): string;
  /** The index of the token after it. */
  next: number;
}

/** The `.name` or `["name"]` that begins at `index`, if one does. */
export function accessAt(tokens: Token[], index: number): Access | undefined {
  const dot = tokens[index]?.text === "?." ? "?." : tokens[index]?.text === "." ? "." : "";
  const first = dot ? index + 1 : index;
  const isBracketed =
    reads(tokens, first, "[") && tokens[first + 1]?.type === "string" && reads(tokens, first + 2, "]");
  if (!isBracketed && !(dot && tokens[first]?.type === "name")) return undefined;
  const last = isBracketed ? first + 2 : first;
  return {
    name: nameIn(tokens[isBracketed ? first + 1 : first] as Token),
    span: [(tokens[index] as Token).start, (tokens[last] as Token).end],
    spell: (name) =>
      isIdentifier(name) ? `${dot || "."}${name}` : `${dot === "?." ? dot : ""}[${JSON.stringify(name)}]`,
    next: last + 1,
  };
}

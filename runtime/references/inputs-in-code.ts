import { accessAt, isIdentifier, memberStarts, nameIn, reads, type Token } from "./code-tokens";
import type { Mention } from "./reference";

/** Code that hands its arguments on, or that cannot be followed, may read any input. */
export const ALL_INPUTS: Mention = { kind: "input", name: "", written: "args", lenient: true };

/** The index at which the default export's value begins, wherever in the file that is declared. */
function defaultExport(tokens: Token[]): number {
  const exported = tokens.findIndex((_token, index) => reads(tokens, index, "export", "default"));
  const value = exported === -1 ? undefined : tokens[exported + 2];
  if (value?.type !== "name" || /^(async|function)$/.test(value.text) || reads(tokens, exported + 3, "=>"))
    return value ? exported + 2 : -1;
  if (reads(tokens, exported + 3, "(")) return -1;
  const declared = tokens.findIndex(
    ({ text, depth }, index) =>
      depth === 0 && /^(const|let|function)$/.test(text) && reads(tokens, index + 1, value.text),
  );
  if (declared === -1 || reads(tokens, declared, "function")) return declared;
  return tokens.findIndex((_token, index) => index > declared && reads(tokens, index - 1, "="));
}

/** The index of the first parameter of the function that begins at `start`. It is that of `)` if there is none. */
function firstParameter(tokens: Token[], start: number): number {
  let index = start;
  if (reads(tokens, index, "(") && /^(async|function|\()$/.test(tokens[index + 1]?.text ?? "")) index++;
  if (reads(tokens, index, "async")) index++;
  if (reads(tokens, index, "function")) index += tokens[index + 1]?.type === "name" ? 2 : 1;
  if (reads(tokens, index, "(")) return index + 1;
  return reads(tokens, index + 1, "=>") ? index : -1;
}

/** A rename keeps the local name: `{ id }` becomes `{ key: id }`. */
function* destructured(tokens: Token[], open: number): Generator<Mention> {
  for (const index of memberStarts(tokens, open)) {
    const key = tokens[index] as Token;
    if (key.type === "other") {
      yield ALL_INPUTS;
      continue;
    }
    const value = reads(tokens, index + 1, ":") ? tokens[index + 2] : key;
    const local = value?.type === "name" ? value : undefined;
    const spell = (name: string): string => {
      const spelled = isIdentifier(name) ? name : JSON.stringify(name);
      return !local || local.text === name ? spelled : `${spelled}: ${local.text}`;
    };
    yield {
      kind: "input",
      name: nameIn(key),
      written: `args.${nameIn(key)}`,
      span: [key.start, (local ?? key).end],
      spell,
    };
  }
}

/** What the code does with its arguments, which it names at `index`. */
function* usedAt(tokens: Token[], index: number): Generator<Mention> {
  const { text, depth } = tokens[index] as Token;
  const within: string[] = [];
  // What is called is a method, and no input.
  for (let access = accessAt(tokens, index + 1); access && !reads(tokens, access.next, "("); ) {
    const { name, span, spell, next } = access;
    yield {
      kind: "input",
      name,
      within: [...within],
      written: `${text}.${name}`,
      lenient: within.length > 0,
      span,
      spell,
    };
    within.push(name);
    access = accessAt(tokens, next);
  }
  if (within.length > 0) return;
  if (!reads(tokens, index - 2, "}", "=")) return yield ALL_INPUTS;
  const open = tokens.findLastIndex((token, at) => at < index && token.text === "{" && token.depth === depth);
  yield* destructured(tokens, open);
}

/** The inputs that a handler's default export reads from its first parameter. */
export function inputsInCode(tokens: Token[]): Mention[] {
  const start = defaultExport(tokens);
  const first = start === -1 ? -1 : firstParameter(tokens, start);
  const parameter = tokens[first];
  if (parameter?.text === ")") return [];
  if (parameter?.text === "{") return [...destructured(tokens, first)];
  if (parameter?.type !== "name") return [ALL_INPUTS];
  const mentions: Mention[] = [];
  for (let index = first + 1; index < tokens.length; index++) {
    const { text, depth } = tokens[index] as Token;
    if (depth === 0 && /^(;|export|import|const|let|function)$/.test(text)) break;
    const before = (tokens[index - 1] as Token).text;
    const isKey = /^[{,]$/.test(before) && reads(tokens, index + 1, ":");
    if (text !== parameter.text || /^\??\.$/.test(before) || isKey) continue;
    // Once the name is bound again, there is no telling which of the two a mention means.
    if (/^(const|let|var)$/.test(before) || reads(tokens, index + 1, "=>") || reads(tokens, index + 1, ")", "=>"))
      return [ALL_INPUTS];
    mentions.push(...usedAt(tokens, index));
  }
  return mentions;
}

import { accessAt, isIdentifier, memberStarts, nameIn, reads, type Token } from "./code-tokens";
import { type Mention, MOST_NESTED } from "./reference";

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

/** The index after the arguments that are named at `index`, and after a cast such as `(args as Filter)`. */
function pastCast(tokens: Token[], index: number): number {
  const callee = tokens[index - 2];
  const isCall =
    /^[)\]>]$/.test(callee?.text ?? "") || (callee?.type === "name" && !/^(return|await)$/.test(callee.text));
  const isCast = reads(tokens, index - 1, "(") && reads(tokens, index + 1, "as") && !isCall;
  return (isCast ? (tokens[index - 1]?.close ?? index) : index) + 1;
}

/** The index of the pattern in `const {…}: Type = args`, whose `args` is at `index`. It is -1 in any other code. */
function patternBefore(tokens: Token[], index: number): number {
  if (!reads(tokens, index - 1, "=")) return -1;
  const { outer } = tokens[index] as Token;
  for (let at = index - 2; at > Math.max(outer, index - 500); at--) {
    const token = tokens[at] as Token;
    if (token.outer !== outer) continue;
    if (/^(const|let|var)$/.test(token.text)) return reads(tokens, at + 1, "{") ? at + 1 : -1;
    if (/^[;=]$/.test(token.text)) break;
  }
  return -1;
}

/** What the code does with its arguments, which it names at `index`. */
function* usedAt(tokens: Token[], index: number): Generator<Mention> {
  const { text } = tokens[index] as Token;
  const within: string[] = [];
  let access = accessAt(tokens, pastCast(tokens, index));
  // What is called is a method, and no input.
  while (access && !reads(tokens, access.next, "(") && within.length <= MOST_NESTED) {
    const { name, span, spell, next } = access;
    yield { kind: "input", name, within: [...within], written: [text, ...within, name].join("."), span, spell };
    within.push(name);
    access = accessAt(tokens, next);
  }
  if (within.length > 0) return;
  const pattern = access ? -1 : patternBefore(tokens, index);
  yield* pattern === -1 ? [ALL_INPUTS] : destructured(tokens, pattern);
}

/** Whether the name at `index` may be declared there, as a variable or as a parameter of an inner function. */
function mayBeDeclared(tokens: Token[], index: number): boolean {
  if (reads(tokens, index + 1, "=>")) return true;
  const textAt = (at: number): string => tokens[at]?.text ?? "";
  if (!/^(const|let|var|[([{,:]|\.\.\.)$/.test(textAt(index - 1)) || accessAt(tokens, index + 1)) return false;
  // It climbs out of the patterns that the name may stand in.
  for (let at = index, steps = 0; at !== -1 && steps < MOST_NESTED; at = (tokens[at] as Token).outer, steps++) {
    if (textAt(at) === "(")
      return (
        /^(=>|[:{])$/.test(textAt((tokens[at]?.close ?? -2) + 1)) && !/^(if|for|while|switch)$/.test(textAt(at - 1))
      );
    if (/^(const|let|var)$/.test(textAt(at - 1))) return true;
  }
  return false;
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
    if (text !== parameter.text || /^\??\.$/.test(before)) continue;
    // Once the name is bound again, there is no telling which of the two a mention means.
    if (mayBeDeclared(tokens, index)) return [ALL_INPUTS];
    if (/^[{,]$/.test(before) && reads(tokens, index + 1, ":")) continue;
    mentions.push(...usedAt(tokens, index));
  }
  return mentions;
}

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

/** A file's tokens, with the indexes at which each name stands. */
interface Code {
  tokens: Token[];
  places: Map<string, number[]>;
}

/** What a pattern takes from the field that `within` leads to, up to `end`. A rename keeps the local name: `{ id }` becomes `{ key: id }`. */
function* destructured(code: Code, open: number, within: string[], end: number): Generator<Mention> {
  const { tokens } = code;
  for (const index of memberStarts(tokens, open)) {
    const key = tokens[index] as Token;
    if (key.type === "other") {
      if (within.length === 0) yield ALL_INPUTS;
      continue;
    }
    const value = reads(tokens, index + 1, ":") ? tokens[index + 2] : key;
    const local = value?.type === "name" ? value : undefined;
    const spell = (name: string): string => {
      const spelled = isIdentifier(name) ? name : JSON.stringify(name);
      return !local || local.text === name ? spelled : `${spelled}: ${local.text}`;
    };
    const path = [...within, nameIn(key)];
    const span: Mention["span"] = [key.start, (local ?? key).end];
    yield { kind: "input", name: nameIn(key), within, written: ["args", ...path].join("."), span, spell };
    if (path.length >= MOST_NESTED) continue;
    if (value?.text === "{") yield* destructured(code, index + 2, path, end);
    if (local) yield* usesOfName(code, local.text, path, tokens[open]?.close ?? end, end) ?? [];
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

/** What the code does at `index`, where it names its arguments, or the field of them that `outer` leads to. */
function* usedAt(code: Code, index: number, outer: string[], end: number): Generator<Mention> {
  const { tokens } = code;
  const within = [...outer];
  let after = pastCast(tokens, index);
  let access = accessAt(tokens, after);
  // What is called is a method, and no input.
  while (access && !reads(tokens, access.next, "(") && within.length <= MOST_NESTED) {
    const { name, span, spell } = access;
    yield { kind: "input", name, within: [...within], written: ["args", ...within, name].join("."), span, spell };
    within.push(name);
    after = access.next;
    access = accessAt(tokens, after);
  }
  // After `args.rows[0]` or `args.a + 1`, a pattern takes apart something else.
  const pattern = access || /^[[(+]$/.test(tokens[after]?.text ?? "") ? -1 : patternBefore(tokens, index);
  const block = tokens[tokens[index]?.outer ?? -1];
  if (pattern !== -1) yield* destructured(code, pattern, within, Math.min(end, block?.close ?? end));
  else if (within.length === 0) yield ALL_INPUTS;
}

/** What is read through a name between two indexes. Once it is bound again there is no telling, which gives undefined. */
function usesOfName(code: Code, name: string, within: string[], start: number, end: number): Mention[] | undefined {
  const { tokens, places } = code;
  const uses: number[] = [];
  for (const index of places.get(name) ?? []) {
    const before = tokens[index - 1]?.text ?? "";
    if (index <= start || index >= end || /^\??\.$/.test(before)) continue;
    if (mayBeDeclared(tokens, index)) return undefined;
    if (!/^[{,]$/.test(before) || !reads(tokens, index + 1, ":")) uses.push(index);
  }
  return uses.flatMap((index) => [...usedAt(code, index, within, end)]);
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
  if (parameter?.text !== "{" && parameter?.type !== "name") return [ALL_INPUTS];
  const code: Code = { tokens, places: new Map() };
  for (const [index, { type, text }] of tokens.entries()) {
    if (type !== "name") continue;
    if (!code.places.has(text)) code.places.set(text, []);
    code.places.get(text)?.push(index);
  }
  const next = tokens.findIndex(
    ({ text, depth }, index) => index > first && depth === 0 && /^(;|export|import|const|let|function)$/.test(text),
  );
  const end = next === -1 ? tokens.length : next;
  if (parameter.text === "{") return [...destructured(code, first, [], end)];
  return usesOfName(code, parameter.text, [], first, end) ?? [ALL_INPUTS];
}

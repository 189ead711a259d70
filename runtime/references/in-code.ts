import { accessAt, codeTokens, isIdentifier, memberStarts, nameIn, reads, type Token } from "./code-tokens";
import { ALL_INPUTS, inputsInCode } from "./inputs-in-code";
import type { Mention } from "./reference";

/** A longer file is a pasted library or data, and reading it would hold up the thread. */
const MOST_CHARACTERS = 100_000;

const TYPE_KINDS = new Map<string, Mention["kind"]>([
  ["Tool", "tool"],
  ["View", "tool"],
  ["Resource", "resource"],
  ["Prompt", "prompt"],
]);

function quoted(kind: Mention["kind"], token: Token, lenient = false): Mention {
  const span: Mention["span"] = [token.start, token.end];
  return { kind, name: nameIn(token), written: token.text, lenient, span, spell: (name) => JSON.stringify(name) };
}

/** The keys of the object that opens at `open`, which are another tool's inputs. */
function* calledInputs(tokens: Token[], open: number, ofTool: string): Generator<Mention> {
  for (const index of memberStarts(tokens, open)) {
    const key = tokens[index] as Token;
    if (key.type === "other") continue;
    const value = reads(tokens, index + 1, ":") ? "" : `: ${key.text}`;
    const spell = (name: string): string => (isIdentifier(name) ? name : JSON.stringify(name)) + value;
    yield { kind: "input", name: nameIn(key), ofTool, written: key.text, span: [key.start, key.end], spell };
  }
}

function* mentionsAt(tokens: Token[], index: number): Generator<Mention> {
  const { text } = tokens[index] as Token;
  const stringAt = (at: number): Token | undefined => (tokens[at]?.type === "string" ? tokens[at] : undefined);
  const typeKind = TYPE_KINDS.get(text);
  const typed = typeKind && reads(tokens, index + 1, "<") && stringAt(index + 2);
  if (typed) yield quoted(typeKind, typed, true);

  // The bundler reports an import that leads nowhere.
  const specifier =
    /^(from|import|require)$/.test(text) && stringAt(reads(tokens, index + 1, "(") ? index + 2 : index + 1);
  if (specifier && /^\.\.?(\/|$)/.test(nameIn(specifier))) yield quoted("file", specifier, true);

  const variable = reads(tokens, index, "ctx", ".", "env") && accessAt(tokens, index + 3);
  if (variable && !reads(tokens, variable.next, "(")) {
    const { name, span, spell } = variable;
    yield { kind: "variable", name, written: `ctx.env.${name}`, span, spell };
  }

  if (!/^(request|response|call|callTool|sql)$/.test(text)) return;
  // A type argument may stand between the name and its bracket.
  const typeLength = reads(tokens, index + 1, "<")
    ? tokens.slice(index + 1, index + 100).findIndex((each) => each.text === "(")
    : 0;
  const call = index + 1 + typeLength;
  // A view is given its callTool as a prop.
  const isOurs = text === "callTool" || reads(tokens, index - 2, "ctx", ".");
  const first = isOurs && reads(tokens, call, "(") && stringAt(call + 1);
  if (first && text === "sql") yield quoted("variable", first);
  if (first && text.startsWith("call")) {
    // A handler may have a callTool of its own, for another server.
    yield quoted("tool", first, text === "callTool");
    if (text === "call" && reads(tokens, call + 2, ",", "{")) yield* calledInputs(tokens, call + 3, nameIn(first));
  }
  if (!text.startsWith("re")) return;
  for (const member of reads(tokens, call, "(", "{") ? memberStarts(tokens, call + 1) : []) {
    const api = nameIn(tokens[member] as Token) === "api" && reads(tokens, member + 1, ":") && stringAt(member + 2);
    if (api) yield quoted("api", api);
  }
}

/** What a file names. A file that it imports is named by the import's own text. This reads tokens, and runs nothing. */
export function mentionsInCode(path: string, source: string): Mention[] {
  if (!/\.[cm]?[jt]sx?$/.test(path) || source.length > MOST_CHARACTERS) return [ALL_INPUTS];
  const tokens = codeTokens(source);
  const named = tokens.flatMap(({ type }, index) => (type === "name" ? [...mentionsAt(tokens, index)] : []));
  return [...named, ...inputsInCode(tokens)];
}

/** The bundler takes such a file for CommonJS that exports an empty object, and so does not complain. */
export function exportsNothing(source: string): boolean {
  if (/^export /m.test(source.replace(/\/\*[\s\S]*?(\*\/|$)/g, "")) || source.length > MOST_CHARACTERS) return false;
  return !codeTokens(source).some(({ text }) => text === "export" || text === "exports");
}

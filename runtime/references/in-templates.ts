import { isCallers, tokenizeEither } from "../definition/sql";
import { type Mention, MOST_NESTED } from "./reference";

const TAG = /(?<!\\)\{\{\s{0,9}([{&#^/!]?)([^{}]{0,500})\}\}\}?/g;

const spellInTemplate = (name: string): string | undefined =>
  /[.{}]/.test(name) || name !== name.trim() ? undefined : name;

/** Each name of a dotted path is a mention of its own, since each can be renamed. */
function* pathMentions(
  names: string[],
  start: number,
  outer: string[],
  common: Omit<Mention, "name">,
): Generator<Mention> {
  let at = start;
  for (const [index, name] of names.slice(0, MOST_NESTED).entries()) {
    const within = [...outer, ...names.slice(0, index)];
    yield { ...common, name, within, span: [at, at + name.length], spell: spellInTemplate };
    at += name.length + 1;
  }
}

export function* mentionsInTemplate(text: string): Generator<Mention> {
  /** For each open section, the inputs whose fields a plain name inside it may mean. */
  const sections: string[][][] = [];
  for (const { 0: tag, 1: sigil, 2: inside = "", index } of text.matchAll(TAG)) {
    if (sigil === "!") continue;
    if (sigil === "/") sections.pop();
    const path = inside.trim();
    const [scope, ...names] = path.split(".");
    const start = index + tag.lastIndexOf(path);
    const written = `{{${path}}}`;
    const outers = sections.at(-1) ?? [];
    if (scope === "env")
      yield { kind: "variable", name: names[0] ?? "", written, span: [start + 4, start + path.length] };
    else if (path === "args") yield { kind: "input", name: "", written, lenient: true };
    else if (scope === "args") yield* pathMentions(names, start + "args.".length, [], { kind: "input", written });
    else if (scope && scope !== "@caller")
      for (const outer of outers)
        yield* pathMentions(path.split("."), start, outer, { kind: "input", written, lenient: true });
    if (sigil === "^") sections.push(outers);
    if (sigil !== "#") continue;
    const entered = scope === "args" ? [names] : outers.map((outer) => [...outer, ...path.split(".")]);
    sections.push([...outers, ...entered.filter(({ length }) => length < MOST_NESTED)].slice(-MOST_NESTED));
  }
}

const spellInSql = (name: string): string | undefined => (/^[A-Za-z_]\w*$/.test(name) ? name : undefined);

export function* mentionsInSql(query: string): Generator<Mention> {
  let at = 0;
  for (const { kind, text } of tokenizeEither(query)) {
    if (kind === "parameter" && !isCallers(text.slice(1)))
      yield { kind: "input", name: text.slice(1), written: text, span: [at + 1, at + text.length], spell: spellInSql };
    at += text.length;
  }
}

import Mustache from "mustache";
import { type JsonObject, own } from "./json";

export type Token = [type: string, value: string, start: number, end: number, children?: Token[]];

export interface TemplateScope {
  args: JsonObject;
  env: Readonly<Record<string, string | undefined>>;
  /** It throws if the caller has no such value. */
  caller?(field: CallerField): string | string[];
}

export const CALLER_FIELDS = ["id", "email", "groups"] as const;
export type CallerField = (typeof CALLER_FIELDS)[number];

/** The field that a name such as `caller.email` means. */
export const callerFieldOf = (name: string): CallerField | undefined =>
  CALLER_FIELDS.find((field) => name === `caller.${field}`);

interface ScopeSource extends Pick<TemplateScope, "env"> {
  requireCaller(field: CallerField, options?: { orEmpty: boolean }): string | string[];
}

export const scopeOf = ({ env, requireCaller }: ScopeSource, args: JsonObject = {}): TemplateScope => ({
  args,
  env,
  caller: (field) => requireCaller(field, { orEmpty: true }),
});

/** An API takes an empty filter for none, so a request refuses a caller who is in no group. */
export const requestScope = ({ env, requireCaller }: ScopeSource, args: JsonObject = {}): TemplateScope => ({
  args,
  env,
  caller: requireCaller,
});

export interface Placeholder {
  name: string;
  /** Inside a section, a name may also be a member of the section's value. */
  inSection: boolean;
}

/** Turns a placeholder's value into text. `before` is all that has been written so far. */
export type WriteValue = (name: string, value: unknown, before: string) => string;

const plainly: WriteValue = (_name, value) =>
  value === undefined || value === null ? "" : typeof value === "object" ? JSON.stringify(value) : String(value);

/** The tag that `\{{` becomes before parsing. No argument can have this name. */
export const LITERAL_BRACES = "\u0000";

/** Mustache's syntax with our own rendering: nothing is escaped, only own members are read, nothing is called. */
export class Template {
  readonly tokens: Token[];

  /** Throws if the text is not a template. */
  constructor(text: string) {
    this.tokens = text.includes("{{")
      ? // A writer of its own, because the shared one keeps every template that it has seen.
        (new Mustache.Writer().parse(text.replaceAll("\\{{", `{{&${LITERAL_BRACES}}}`)) as Token[])
      : [["text", text, 0, text.length]];
    for (const [[type]] of walk(this.tokens, false)) {
      if (type === ">") throw new Error("Partials ({{> name}}) are not supported");
      if (type === "=") throw new Error("Delimiters cannot be changed; write \\{{ for a literal {{");
    }
  }

  placeholders(): Placeholder[] {
    return [...walk(this.tokens, false)]
      .filter(([[type, name]]) => ["name", "&", "#", "^"].includes(type) && name !== LITERAL_BRACES)
      .map(([[, name], inSection]) => ({ name, inSection }));
  }

  render(scope: TemplateScope, write: WriteValue = plainly): string {
    return render(this.tokens, [scope], write, "");
  }

  /** The value itself if the template is exactly one placeholder, which may be undefined. Otherwise the text. */
  value(scope: TemplateScope): unknown {
    const [only, ...more] = this.tokens;
    const isPlaceholder = only && more.length === 0 && (only[0] === "name" || only[0] === "&");
    return isPlaceholder ? lookUp(only[1], [scope]) : this.render(scope);
  }
}

const parsed = new Map<string, Template>();

/** For the runtime, whose templates are those of one definition and so are few enough to keep. */
export function compiled(text: string): Template {
  const template = parsed.get(text) ?? new Template(text);
  parsed.set(text, template);
  return template;
}

function* walk(tokens: Token[], inSection: boolean): Generator<[Token, boolean]> {
  for (const token of tokens) {
    yield [token, inSection];
    if (token[0] === "#" || token[0] === "^") yield* walk(token[4] ?? [], inSection || token[0] === "#");
  }
}

function member(value: unknown, key: string): unknown {
  return typeof value === "object" && value !== null ? own(value as JsonObject, key) : undefined;
}

/** `stack` ends with the innermost section's value. */
function lookUp(name: string, stack: unknown[]): unknown {
  if (name === LITERAL_BRACES) return "{{";
  // Outside a section "." would be the whole scope, secrets included.
  if (name === ".") return stack.length > 1 ? stack.at(-1) : undefined;
  const field = name.startsWith("@") && callerFieldOf(name.slice(1));
  if (field) return (stack[0] as TemplateScope).caller?.(field);
  const keys = name.split(".");
  const first = keys[0] as string;
  // "args" and "env" always mean the call's own: a caller's object with an "env" member cannot stand in for them.
  const start =
    first === "args" || first === "env"
      ? stack[0]
      : stack.findLast((value, index) => index > 0 && member(value, first) !== undefined);
  return keys.reduce(member, start);
}

/** Returns `before` with the tokens' text added. */
function render(tokens: Token[], stack: unknown[], write: WriteValue, before: string): string {
  let output = before;
  for (const [type, name, , , children = []] of tokens) {
    if (type === "text") output += name;
    if (type === "text" || type === "!") continue;
    const value = lookUp(name, stack);
    const values = Array.isArray(value) ? value : value ? [value] : [];
    if (type === "#") for (const each of values) output = render(children, [...stack, each], write, output);
    else if (type === "^") output = values.length === 0 ? render(children, stack, write, output) : output;
    else output += name === LITERAL_BRACES ? value : write(name, value, output);
  }
  return output;
}

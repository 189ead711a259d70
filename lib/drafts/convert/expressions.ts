import { propertiesOf, requiredOf } from "@/runtime/definition/arguments";
import { isObject, own } from "@/runtime/definition/json";
import { callerFieldOf, LITERAL_BRACES, Template, type Token } from "@/runtime/definition/template";
import type { EnvVariable, JsonSchema } from "@/runtime/definition/types";

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const SCALARS = ["string", "number", "integer", "boolean"];

/** Writes a placeholder's value into a template literal. `before` is the text so far, with a mark for each value. */
export type WriteValue = (value: Value, name: string, before: string) => string;

export interface Value {
  code: string;
  /** Known from the schema to be a text, a number or a boolean, or else absent. */
  scalar: boolean;
  certain: boolean;
}

/** In an object literal, a plain or quoted __proto__ would set the prototype. */
export const keyCode = (key: string): string =>
  key === "__proto__" ? '["__proto__"]' : IDENTIFIER.test(key) ? key : JSON.stringify(key);

const memberCode = (key: string, optional: boolean): string =>
  IDENTIFIER.test(key) ? `${optional ? "?." : "."}${key}` : `${optional ? "?." : ""}[${JSON.stringify(key)}]`;

const literalText = (text: string): string =>
  JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\[\s\S]|`|\$(?=\{|$)/g, (mark) => (mark === '\\"' ? '"' : mark.length === 2 ? mark : `\\${mark}`));

/** Turns one handler's templates into TypeScript expressions over `args` and `ctx`. */
export class Expressions {
  /** The functions that the expressions call, which the file must define. */
  readonly used = new Set<string>();
  readonly #schema: JsonSchema;
  readonly #env: EnvVariable[];

  constructor(schema: JsonSchema, env: EnvVariable[]) {
    this.#schema = schema;
    this.#env = env;
  }

  call(name: string, ...args: string[]): string {
    this.used.add(name);
    return `${name}(${args.join(", ")})`;
  }

  readonly asText: WriteValue = ({ code, scalar, certain }) =>
    !scalar ? this.call("text", code) : certain ? code : `${code} ?? ""`;

  /** One placeholder alone stays a value, as it does in the handler. */
  value(template: string): string {
    const [only, ...more] = new Template(template).tokens;
    const isPlaceholder = only && more.length === 0 && ["name", "&"].includes(only[0]) && only[1] !== LITERAL_BRACES;
    return isPlaceholder ? this.#lookUp(only[1], []).code : this.text(template, this.asText);
  }

  text(template: string, write: WriteValue): string {
    return this.#join(new Template(template).tokens, [], write, "");
  }

  #join(tokens: readonly Token[], items: Value[], write: WriteValue, start: string): string {
    let before = start;
    const pieces = tokens.flatMap(([type, name, , , children = []]): { text?: string; code?: string }[] => {
      if (type === "!") return [];
      if (type === "text" || name === LITERAL_BRACES) {
        const text = type === "text" ? name : "{{";
        before += text;
        return [{ text }];
      }
      const value = this.#lookUp(name, items);
      if (type === "#" || type === "^") return [{ code: this.#section(type, value, children, items, write, before) }];
      const code = write(value, name, before);
      before += "\0";
      return [{ code }];
    });
    if (pieces.every(({ code }) => code === undefined)) return JSON.stringify(pieces.map(({ text }) => text).join(""));
    return `\`${pieces.map(({ text, code }) => (code === undefined ? literalText(text as string) : `\${${code}}`)).join("")}\``;
  }

  #section(type: string, value: Value, children: Token[], items: Value[], write: WriteValue, before: string): string {
    if (type === "^") {
      const isEmpty = value.scalar ? `!${value.code}` : `${this.call("list", value.code)}.length === 0`;
      return `${isEmpty} ? ${this.#join(children, items, write, before)} : ""`;
    }
    if (value.scalar)
      return `${value.code} ? ${this.#join(children, [...items, { ...value, certain: true }], write, before)} : ""`;
    const item = { code: `item${items.length === 0 ? "" : items.length + 1}`, scalar: false, certain: false };
    return `${this.call("list", value.code)}.map((${item.code}) => ${this.#join(children, [...items, item], write, before)}).join("")`;
  }

  #lookUp(name: string, items: Value[]): Value {
    const nothing = { code: "undefined", scalar: false, certain: false };
    if (name === ".") return items.at(-1) ?? nothing;
    const field = name.startsWith("@") && callerFieldOf(name.slice(1));
    if (field) return { code: `ctx.requireCaller("${field}")`, scalar: field !== "groups", certain: true };
    const [first = "", ...keys] = name.split(".");
    const path = (rest: string[], optional: boolean): string =>
      rest.map((key, index) => memberCode(key, optional || index > 0)).join("");
    if (first === "env") {
      const variable = this.#env.find((each) => each.name === keys[0]);
      return {
        code: `ctx.env${path(keys, false)}`,
        scalar: keys.length === 1,
        certain: Boolean(variable && (!variable.optional || variable.default !== undefined)),
      };
    }
    if (first === "args") {
      const schema = keys.reduce<unknown>((parent, key) => own(propertiesOf(parent), key), this.#schema);
      // A text has a length in JavaScript, but no members in a template.
      const parent = keys.slice(0, -1).reduce<unknown>((outer, key) => own(propertiesOf(outer), key), this.#schema);
      if (isObject(parent) && SCALARS.includes(parent.type as string)) return nothing;
      const scalar = isObject(schema) && SCALARS.includes(schema.type as string);
      return {
        code: `args${path(keys, false)}`,
        scalar,
        certain: scalar && keys.length === 1 && requiredOf(this.#schema).includes(keys[0] as string),
      };
    }
    // Any other name is a member of the innermost section's value that has it.
    const candidates = items
      .filter(({ scalar }) => !scalar)
      .map(({ code }) => code + path([first, ...keys], true))
      .reverse();
    return {
      ...nothing,
      code: candidates.length > 1 ? `(${candidates.join(" ?? ")})` : (candidates[0] ?? "undefined"),
    };
  }
}

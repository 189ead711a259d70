import { FILE_SCHEMA } from "@/runtime/definition/file-input";
import { type JsonObject, own } from "@/runtime/definition/json";
import { freeName } from "@/runtime/definition/names";
import type { EnvVariable } from "@/runtime/definition/types";
import { isCredential } from "./credentials";
import { VARIABLE } from "./words";

export const ROLES = ["secret", "input", "fixed"] as const;
export type Role = (typeof ROLES)[number];

export type Place = "path" | "query" | "header" | "sign-in" | "body";

/** One value of the command, and what it becomes. */
export interface Choice {
  id: string;
  place: Place;
  name: string;
  value?: unknown;
  role: Role;
  /** What it could become. */
  roles: Role[];
}

const hasVariable = (text: string): boolean => text.search(VARIABLE) !== -1;

function schemaOf(value: unknown): JsonObject {
  if (!Array.isArray(value)) return { type: typeof value };
  const isTexts = value.length > 0 && value.every((entry) => typeof entry === "string");
  return { type: "array", items: isTexts ? { type: "string" } : {} };
}

/** Whether a value is, or has inside it, something that must not become an input's default. */
function holdsSecret(key: string, value: unknown, place: Place): boolean {
  if (typeof value === "string") return isCredential(key, value, place) || hasVariable(value);
  return Object.entries(typeof value === "object" ? (value ?? {}) : {}).some(([name, member]) =>
    holdsSecret(Array.isArray(value) ? key : name, member, place),
  );
}

/** Gathers the inputs and the variables that a command's values turn into. */
export class ToolBuilder {
  readonly properties = new Map<string, JsonObject>();
  readonly required: string[] = [];
  readonly env = new Map<string, EnvVariable>();
  /** The credentials that were in the command, by the secret that now stands for each. */
  readonly values = new Map<string, string>();
  readonly choices: Choice[] = [];
  readonly #prefix: string;
  readonly #roles: Record<string, Role>;

  /** `roles` are the author's own choices, by their ids. */
  constructor(prefix: string, roles: Record<string, Role>) {
    this.#prefix = prefix;
    this.#roles = roles;
  }

  /** The text as a template that gives it back. A shell variable becomes one of the server's. */
  literal(text: string): string {
    return text.replaceAll("{{", "\\{{").replace(VARIABLE, (_all, name) => {
      this.env.set(name, { name, ...(!/(URL|HOST|DOMAIN)$/i.test(name) && { secret: true }) });
      return `{{env.${name}}}`;
    });
  }

  /**
   * The template that stands for a value. Unless it looks like a credential it has the `usual` role. An input's default is the
   * pasted value, so the tool first runs as the command did.
   */
  value(place: Place, key: string, value: unknown, usual: Role = "input", outer = ""): unknown {
    if (value === null) return value;
    const [isText, isSecret] = [typeof value === "string", holdsSecret(key, value, place)];
    if (isText && (hasVariable(value as string) || (value === "" && (isSecret || usual !== "input"))))
      return this.literal(value as string);
    const roles = ROLES.filter((role) =>
      role === "secret" ? isText : role === "fixed" || (place !== "sign-in" && (isText || !isSecret)),
    );
    const id = freeName(
      `${place}:${outer}${key}`,
      this.choices.map((each) => each.id),
      "#",
    );
    const role = [own(this.#roles, id), isSecret ? "secret" : usual, "fixed" as const].find(
      (each) => each && roles.includes(each),
    ) as Role;
    const isOpened = role === "fixed" && typeof value === "object";
    if (!isOpened || roles.length > 1) this.choices.push({ id, place, name: outer + key, value, role, roles });
    if (role === "secret") return this.#secret(key, value as string);
    if (role === "input") return this.input(key, { ...schemaOf(value), default: value });
    if (!isOpened) return isText ? this.literal(value as string) : value;
    if (Array.isArray(value)) return value.map((entry) => this.value(place, key, entry, "fixed", outer));
    const members = Object.entries(value as object).map(([name, member]) => [
      name,
      this.value(place, name, member, "fixed", `${outer}${key}.`),
    ]);
    return Object.fromEntries(members);
  }

  /** An input with no default is required. */
  input(key: string, schema: JsonObject): string {
    const spelt = key
      .replace(/[^\w-]+/g, "_")
      .replace(/^_+|_+$/g, "")
      .slice(0, 60);
    const name = freeName(/^\d*$/.test(spelt) ? `value${spelt}` : spelt, [...this.properties.keys()]);
    const losesLetters = /(?![a-z])\p{L}/iu.test(key);
    this.properties.set(name, losesLetters ? { description: key, ...schema } : schema);
    if (schema.default === undefined) this.required.push(name);
    return `{{args.${name}}}`;
  }

  /** The command names a file on its author's machine, in place of which the caller gives one. */
  file(key: string, fileName: string): string {
    return this.input(key, {
      ...FILE_SCHEMA,
      description: `A file such as ${fileName.replace(VARIABLE, "$1").replace(/^.*[/\\]/, "")}`,
    });
  }

  #secret(label: string, value: string): string {
    const wanted = `${this.#prefix}_${label.replace(/^x-/i, "")}`
      .replace(/\W+/g, "_")
      .replace(/^(?=\d)/, "_")
      .toUpperCase();
    const name = freeName(wanted.slice(0, 100), [...this.env.keys()]);
    this.env.set(name, { name, secret: true });
    this.values.set(name, value);
    return `{{env.${name}}}`;
  }
}

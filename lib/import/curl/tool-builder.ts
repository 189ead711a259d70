import type { JsonObject } from "@/runtime/definition/json";
import { freeName } from "@/runtime/definition/names";
import type { EnvVariable } from "@/runtime/definition/types";
import { VARIABLE } from "./words";

const CREDENTIAL =
  /(^|[^a-z])(auth|authorization|token|secret|password|passwd|pwd|apikey|key|signature|sig|session|cookie|credentials?|csrf|xsrf)([^a-z]|$)/;
/** They have a credential's word in them, and are not one. */
const ORDINARY = /(page|next|continuation|idempotency|sort|project|issue|cache)[^a-z]?(token|key)/;

export function isCredential(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
  return CREDENTIAL.test(words) && !ORDINARY.test(words);
}

const hasVariable = (text: string): boolean => text.search(VARIABLE) !== -1;

/** Gathers the inputs and the variables that a command's values turn into. */
export class ToolBuilder {
  readonly properties = new Map<string, JsonObject>();
  readonly env = new Map<string, EnvVariable>();
  /** The credentials that were in the command, by the secret that now stands for each. */
  readonly values = new Map<string, string>();
  readonly #prefix: string;

  constructor(prefix: string) {
    this.#prefix = prefix;
  }

  /** The text as a template that gives it back. A shell variable becomes one of the server's. */
  literal(text: string): string {
    return text.replaceAll("{{", "\\{{").replace(VARIABLE, (_all, name) => {
      this.env.set(name, { name, ...(!/(URL|HOST|DOMAIN)$/i.test(name) && { secret: true }) });
      return `{{env.${name}}}`;
    });
  }

  secret(label: string, value: string): string {
    if (hasVariable(value) || value === "") return this.literal(value);
    const name = freeName(
      `${this.#prefix}_${label}`
        .replace(/\W+/g, "_")
        .replace(/^(?=\d)/, "_")
        .toUpperCase()
        .slice(0, 100),
      [...this.env.keys()],
    );
    this.env.set(name, { name, secret: true });
    this.values.set(name, value);
    return `{{env.${name}}}`;
  }

  /** A field of a query or a body. It becomes an input whose default is the pasted value, so the tool runs as the command did. */
  field(key: string, value: unknown): unknown {
    if (this.#isFixed(key, value)) return this.fixed(key, value);
    const name = freeName(
      key
        .replace(/[^\w-]+/g, "_")
        .replace(/^_+|_+$/g, "")
        .slice(0, 60) || "value",
      [...this.properties.keys()],
    );
    this.properties.set(name, { ...schemaOf(value), default: value });
    return `{{args.${name}}}`;
  }

  /** A value that the model does not choose, with its credentials moved out. */
  fixed(key: string, value: unknown): unknown {
    if (typeof value === "string") return isCredential(key) ? this.secret(key, value) : this.literal(value);
    if (Array.isArray(value)) return value.map((entry) => this.fixed(key, entry));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, this.fixed(name, member)]));
  }

  #isFixed(key: string, value: unknown): boolean {
    if (typeof value === "string") return isCredential(key) || hasVariable(value);
    if (typeof value !== "object" || value === null) return value === null;
    return Object.entries(value).some(
      ([name, member]) => member !== null && this.#isFixed(Array.isArray(value) ? key : name, member),
    );
  }
}

function schemaOf(value: unknown): JsonObject {
  if (Array.isArray(value))
    return {
      type: "array",
      items: value.length > 0 && value.every((entry) => typeof entry === "string") ? { type: "string" } : {},
    };
  return { type: typeof value };
}

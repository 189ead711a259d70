import { isObject, own } from "../definition/json";
import { STAND_IN } from "../definition/locks";
import { createMask } from "../definition/mask";
import type { EnvVariable } from "../definition/types";

type Values = Readonly<Record<string, string>>;

/** Below this length a value is replaced only where it stands alone. */
export const DISTINCTIVE = 6;

/** A number is offered as text too, and stays a number unless that is changed. */
function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === "number") return (change(String(value)) === String(value) ? value : change(String(value))) as T;
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((entry) => mapStrings(entry, change)) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [change(key), mapStrings(member, change)]),
  ) as T;
}

/** A base URL's last slash is dropped or kept by whoever joins a path to it, so it is not part of the placeholder. */
const trimmed = (value: string): string => (/^https?:\/\//i.test(value) ? value.replace(/\/+$/, "") : value);

const PLACEHOLDER = /\{\{env\.(\w+)\}\}/g;

export const namedIn = (test: object): string[] =>
  Array.from(JSON.stringify(test).matchAll(PLACEHOLDER), ([, name]) => name as string);

export function expand<T>(value: T, env: Values): T {
  return mapStrings(value, (text) => text.replace(PLACEHOLDER, (all, name) => trimmed(own(env, name) ?? all)));
}

/** A replay must not depend on where an API is, and a URL may hold a password. */
const isAddress = (value: string): boolean => /^[a-z][a-z\d+.-]*:\/\//i.test(value);

/** A value of the same kind that gives nothing away. */
export function madeUp(name: string, value: string): string {
  const word = name.toLowerCase().replaceAll("_", "-");
  if (/^https?:\/\//i.test(value)) return `https://${word}.invalid${value.endsWith("/") ? "/" : ""}`;
  if (/^(true|false|)$/.test(value)) return value;
  return /^\d+$/.test(value) ? "7".repeat(value.length) : `dummy-${word}`;
}

/** People forget to tick Secret. */
const looksSecret = (name: string, value: string): boolean =>
  /token|secret|passw|key/i.test(name) && value.length >= 12;

/**
 * Keeps a server's secrets and addresses out of its tests. Any other value stays as it is, since a handler may compare or
 * count with it. A default is in the definition already, and stays too.
 */
export class Placeholders {
  /** The variables that are not at their defaults. */
  readonly #set: [name: string, value: string][];
  readonly #values: [name: string, value: string][];
  readonly #secrets: string[];

  /** `named` are variables to treat as placeholders whatever they hold, because a saved test does. */
  constructor(variables: EnvVariable[], env: Values, secrets: string[], named: string[] = []) {
    this.#set = Object.entries(env).filter(
      ([name, value]) => value !== variables.find((each) => each.name === name)?.default,
    );
    this.#secrets = [...secrets, ...this.#set.filter((entry) => looksSecret(...entry)).map(([, value]) => value)];
    this.#values = this.#set.filter(
      ([name, value]) => this.#secrets.includes(value) || isAddress(value) || named.includes(name),
    );
  }

  /** The values for a replay: made-up ones of the same kinds for what is kept out. An address that the author also typed, as `typed` shows, stays. */
  standIns(typed = ""): Record<string, string> {
    const stays = (value: string): boolean =>
      !this.#secrets.includes(value) && (!isAddress(value) || typed.includes(JSON.stringify(value)));
    return Object.fromEntries(this.#set.map(([name, value]) => [name, stays(value) ? value : madeUp(name, value)]));
  }

  /** A short number could be anything in an answer, so it is taken for a variable only in what a handler sends. */
  insert<T>(given: T, place: "request" | "answer"): T {
    const value = mapStrings(given, (text) => text.replace(STAND_IN, "{{env.$2}}"));
    const names = new Map<string, string>();
    for (const [name, whole] of this.#values) {
      const text = trimmed(whole);
      if (/^(true|false|)$/.test(text) || (place === "answer" && /^\d{1,5}$/.test(text))) continue;
      const inForm = new URLSearchParams({ "": text }).toString().slice(1);
      // Encoded, a URL would not match its stand-in.
      const encoded = /^https?:\/\//i.test(text) ? [] : [inForm, inForm.replaceAll("+", "%20")];
      for (const form of [text, JSON.stringify(text).slice(1, -1), ...encoded]) names.set(form, name);
    }
    if (names.size === 0) return value;
    const forms = [...names.keys()]
      .sort((a, b) => b.length - a.length)
      .map((form) => {
        const escaped = form.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
        return form.length < DISTINCTIVE ? `(?<![A-Za-z0-9%])${escaped}(?![A-Za-z0-9])` : escaped;
      });
    const pattern = new RegExp(`(${forms.join("|")})`);
    // A secret in a spelling that has no placeholder, such as base64, is still hidden.
    const mask = createMask(this.#secrets.filter((secret) => secret.length >= DISTINCTIVE));
    return mapStrings(value, (text) =>
      text
        .split(pattern)
        .map((piece, index) => (index % 2 === 1 ? `{{env.${names.get(piece)}}}` : mask(piece)))
        .join(""),
    );
  }
}

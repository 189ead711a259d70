import { createHash } from "node:crypto";
import type { JsonObject } from "@/runtime/definition/json";
import { freeName } from "@/runtime/definition/names";
import type { JsonSchema } from "@/runtime/definition/types";
import { unaccented } from "./values";

/** Gathers an operation's arguments under names that hosts accept and that a template can hold. */
export class Inputs {
  readonly #properties = new Map<string, JsonObject>();
  readonly #required: string[] = [];

  /** Returns its placeholder. */
  add(wireName: string, place: string, schema: JsonObject, required: boolean): string {
    const plain = unaccented(wireName);
    const spelt = plain
      .replace(/<=?$/, "_before")
      .replace(/>=?$/, "_after")
      .replace(/[^\w-]+/g, "_")
      .replace(/^_+(?=.)|(?<=.)_+$/g, "");
    // A name in another script gets a mark of itself, which stays the same when a newer description reorders them.
    const losesLetters = /(?![a-z\d])[\p{L}\p{N}]/iu.test(plain);
    const mark = createHash("sha256").update(wireName).digest("hex").slice(0, 4);
    const wanted = losesLetters
      ? `${spelt.replace(/^_$/, "").slice(0, 47) || "field"}_${mark}`
      : spelt.slice(0, 52) || "value";
    const name = freeName(this.#properties.has(wanted) ? `${place}_${wanted}` : wanted, [...this.#properties.keys()]);
    const description = [wireName, schema.description].filter(Boolean).join(": ");
    this.#properties.set(name, losesLetters ? { ...schema, description } : schema);
    if (required) this.#required.push(name);
    return `{{args.${name}}}`;
  }

  schema(): JsonSchema {
    return {
      type: "object",
      properties: Object.fromEntries(this.#properties),
      ...(this.#required.length > 0 && { required: this.#required }),
    };
  }
}

import type { Style } from "@/runtime/definition/authoring";
import { type JsonObject, own } from "@/runtime/definition/json";
import type { ArrayStyle, HttpHandler } from "@/runtime/definition/types";
import { listOf, objectOf, textOf } from "./values";

export type Place = keyof NonNullable<HttpHandler["styles"]>;

const KNOWN: Record<Place, string[]> = {
  path: ["simple", "label", "matrix"],
  headers: ["simple"],
  query: ["form", "deepObject"],
  cookies: ["form"],
  body: ["form", "deepObject"],
};

/** A handler's `arrays` says the same of a list of plain values, and is what its form shows. */
const AS_ARRAYS: Record<string, ArrayStyle> = {
  "form*": "repeat",
  form: "comma",
  deepObject: "indexed",
  spaceDelimited: "space",
  pipeDelimited: "pipe",
};

/** Whether an input's value may be of this JSON type. One with no type may be anything. */
export function mayBe(schema: JsonObject, type: string): boolean {
  const branches = listOf(schema.anyOf).map(objectOf);
  if (schema.type !== undefined) return [schema.type].flat().includes(type);
  return branches.length === 0 || branches.some((branch) => mayBe(branch, type));
}

/** The style that a parameter or an encoding names, with OpenAPI's defaults for its place. */
export function styleOf(given: JsonObject, place: Place, warn: (message: string) => void): Style {
  const [usual] = KNOWN[place] as [string];
  const named = textOf(given.style).replace(/^cookie$/, "form") || usual;
  if (/^(space|pipe|tab)Delimited$/.test(named))
    return given.explode === true && usual === "form" ? "form*" : (named as Style);
  if (!KNOWN[place].includes(named))
    warn(`The style ${named} of ${given.name} is not one for its place, so ${usual} is used.`);
  const style = KNOWN[place].includes(named) ? named : usual;
  if (style === "deepObject") return style;
  const written = `${style}${(given.explode ?? style === "form") ? "*" : ""}` as Style;
  return written === "form*" && given.allowReserved === true ? "reserved" : written;
}

/** Gathers the styles that a handler must name, which are those that differ from what it does unasked. */
export class Styles {
  readonly #styles = new Map<Place, Map<string, Style>>();
  readonly #arrays = new Map<string, ArrayStyle>();

  set(place: Place, name: string, style: Style): void {
    this.#styles.set(place, (this.#styles.get(place) ?? new Map()).set(name, style));
  }

  /** For a field of a query or a form. A null is left out of a query, which takes a style of its own. */
  setField(place: "query" | "body", name: string, style: Style, schema: JsonObject): void {
    const asArrays = own(AS_ARRAYS, style);
    const needsStyle =
      (mayBe(schema, "object") && style !== "deepObject") || (place === "query" && mayBe(schema, "null"));
    // `arrays` has one entry for a name, which the query and the body share.
    if (!asArrays || needsStyle || (this.#arrays.get(name) ?? asArrays) !== asArrays) this.set(place, name, style);
    else this.#arrays.set(name, asArrays);
  }

  fields(): Pick<HttpHandler, "arrays" | "styles"> {
    const arrays = [...this.#arrays].filter(([, style]) => style !== "repeat");
    const styles = [...this.#styles].map(([place, named]) => [place, Object.fromEntries(named)]);
    return {
      ...(arrays.length > 0 && { arrays: Object.fromEntries(arrays) }),
      ...(styles.length > 0 && { styles: Object.fromEntries(styles) }),
    };
  }
}

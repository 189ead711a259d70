import { requiredOf } from "@/runtime/definition/arguments";
import type { JsonObject } from "@/runtime/definition/json";
import { freeName } from "@/runtime/definition/names";
import type { ArrayStyle, HttpHandler, JsonSchema } from "@/runtime/definition/types";
import { FORM_ENCODING, listOf, objectOf, resolve, textOf } from "./document";
import { type Conversion, convertSchema, flatten, summarise, writableProperties } from "./schemas";

export interface Operation {
  method: string;
  path: string;
  /** With the path item's parameters before its own. */
  fields: JsonObject;
}

const MOST_SCHEMA_BYTES = 20_000;
/** Depths and description lengths to try in turn, until the schema is small enough. */
const ATTEMPTS = [
  [8, 400],
  [4, 300],
  [3, 200],
  [2, 200],
  [1, 120],
  [0, 120],
  [0, 0],
] as const;
const DELIMITED: Record<string, ArrayStyle> = { spaceDelimited: "space", pipeDelimited: "pipe" };

export const literal = (text: string): string => text.replaceAll("{{", "\\{{");

/** Gathers an operation's arguments under names that hosts accept and that a template can hold. */
class Inputs {
  readonly #properties = new Map<string, JsonObject>();
  readonly #required: string[] = [];

  /** Returns its placeholder. */
  add(wireName: string, place: string, schema: JsonObject, required: boolean): string {
    const spelt = wireName
      .replace(/<=?$/, "_before")
      .replace(/>=?$/, "_after")
      .replace(/[^\w-]+/g, "_")
      .replace(/^_+(?=.)|(?<=.)_+$/g, "");
    const wanted = spelt.slice(0, 52) || "value";
    const name = freeName(this.#properties.has(wanted) ? `${place}_${wanted}` : wanted, [...this.#properties.keys()]);
    this.#properties.set(name, schema);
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

function arrayStyle({ style = "form", explode = style === "form" }: JsonObject): ArrayStyle {
  if (style === "deepObject") return "indexed";
  return explode ? "repeat" : (DELIMITED[String(style)] ?? "comma");
}

type Styles = Map<string, ArrayStyle>;

function addParameters(
  { path, fields }: Operation,
  inputs: Inputs,
  styles: Styles,
  conversion: Conversion,
  depth: number,
): Pick<HttpHandler, "url" | "query" | "headers"> {
  const resolved = listOf(fields.parameters).map((parameter) =>
    resolve(conversion.document, parameter, conversion.warn),
  );
  const inPath = [...path.matchAll(/\{([^{}]+)\}/g)].map(
    ([, name]): JsonObject => ({ name, in: "path", schema: { type: "string" } }),
  );
  const parameters = new Map(
    [...inPath, ...resolved].map((parameter) => [`${parameter.in} ${parameter.name}`, parameter]),
  );
  const places: Record<string, Map<string, string>> = { path: new Map(), query: new Map(), header: new Map() };
  for (const parameter of parameters.values()) {
    const [name, place] = [textOf(parameter.name), textOf(parameter.in)];
    // OpenAPI says to ignore these three headers.
    if (!name || (place === "header" && /^(accept|content-type|authorization)$/i.test(name))) continue;
    if (!Object.hasOwn(places, place) || (place === "header" && !/^[\w-]+$/.test(name))) {
      conversion.warn(`The ${place} parameter ${name} was left out.`);
      continue;
    }
    const schema = convertSchema(parameter.schema ?? { type: "string" }, conversion, depth);
    schema.description = summarise(parameter.description, conversion.words) ?? schema.description;
    places[place]?.set(name, inputs.add(name, place, schema, place === "path" || parameter.required === true));
    if (place !== "query") continue;
    styles.set(name, arrayStyle(parameter));
    if (schema.type === "object" && parameter.style !== "deepObject")
      conversion.warn(`The members of ${name} are sent as ${name}[member].`);
  }
  const orNothing = (place: string): JsonObject | undefined =>
    places[place]?.size ? Object.fromEntries(places[place]) : undefined;
  const url = path
    .replace(/#.*/, "")
    .replace(/\{([^{}]+)\}|[{}]/g, (brace, name) => places.path?.get(name?.trim()) ?? encodeURI(brace));
  return { url, query: orNothing("query"), headers: orNothing("header") };
}

function addBody(
  { method, fields }: Operation,
  inputs: Inputs,
  styles: Styles,
  conversion: Conversion,
  depth: number,
): Pick<HttpHandler, "body" | "bodyType"> & { type?: string } {
  const requestBody = resolve(conversion.document, fields.requestBody, conversion.warn);
  const content = Object.entries(objectOf(requestBody.content));
  const kinds = [
    ["json", /json|^\*\/\*/],
    ["form", /urlencoded/],
    ["multipart", /^multipart\/form/],
    ["text", /^text\/|xml/],
  ] as const;
  const [chosen] = kinds.flatMap(([bodyType, pattern]) =>
    content.filter(([type]) => pattern.test(type)).map(([type, media]) => ({ bodyType, type, media: objectOf(media) })),
  );
  if (!chosen) {
    if (content.length > 0) conversion.warn(`Its ${content[0]?.[0]} body cannot be sent, and was left out.`);
    return {};
  }
  const { bodyType, type, media } = chosen;
  const { schema, open } = flatten(media.schema, conversion, []);
  const properties = writableProperties(schema, conversion);
  if (properties.length === 0 && schema.additionalProperties === false) return {};
  if (method === "GET" || method === "HEAD") {
    conversion.warn(`A ${method} request cannot have a body, so it was left out.`);
    return {};
  }
  const sent = {
    ...(bodyType !== "json" && { bodyType }),
    ...(/^(json|text)$/.test(bodyType) && !/^(application\/json|\*)/.test(type) && { type }),
  };
  if (properties.length === 0 || bodyType === "text" || schema.anyOf || schema.oneOf) {
    const whole =
      bodyType === "text"
        ? { type: "string", description: `The body, as ${type}` }
        : convertSchema(media.schema, conversion, depth);
    return { ...sent, body: inputs.add("body", "request", whole, requestBody.required === true) };
  }
  if (schema.additionalProperties)
    conversion.warn("Only the body's named fields can be sent, not its additional ones.");
  const members = properties.flatMap(([name, property]) => {
    const field = resolve(conversion.document, property, () => {});
    const {
      format,
      type: kind,
      contentMediaType,
    } = field.items ? resolve(conversion.document, field.items, () => {}) : field;
    if (bodyType !== "json" && (format === "binary" || kind === "file" || contentMediaType)) {
      conversion.warn(`The field ${name} is a file, and was left out.`);
      return [];
    }
    if (bodyType === "multipart" && kind === "object")
      conversion.warn(`The members of ${name} are sent as ${name}[member], not as one JSON part.`);
    if (bodyType !== "json")
      styles.set(name, arrayStyle(objectOf(objectOf(fields[FORM_ENCODING] ?? media.encoding)[name])));
    const required = requiredOf(schema).includes(name);
    return [[name, inputs.add(name, "body", convertSchema(property, conversion, depth, open), required)]];
  });
  return { ...sent, body: Object.fromEntries(members) };
}

/** An operation's inputs, and the request that sends each to its own place under its own name. */
export function convertOperation(
  document: JsonObject,
  operation: Operation,
): { inputSchema: JsonSchema; handler: HttpHandler; warnings: string[] } {
  for (let attempt = 0; ; attempt++) {
    const [depth, words] = ATTEMPTS[attempt] as (typeof ATTEMPTS)[number];
    const warnings = new Set<string>();
    const isLast = attempt === ATTEMPTS.length - 1;
    const conversion: Conversion = {
      document,
      words,
      budget: isLast ? 100_000 : 1_500,
      warn: (message) => warnings.add(message),
    };
    const [inputs, styles]: [Inputs, Styles] = [new Inputs(), new Map()];
    const { url, query, headers } = addParameters(operation, inputs, styles, conversion, depth);
    const { type, ...body } = addBody(operation, inputs, styles, conversion, depth);
    const inputSchema = inputs.schema();
    const fits = conversion.budget >= 0 && Buffer.byteLength(JSON.stringify(inputSchema)) <= MOST_SCHEMA_BYTES;
    if (!fits && !isLast) continue;
    if (!fits) warnings.add("It has so many inputs that its schema is larger than 20 KB.");
    const unusual = [...styles].filter(([, style]) => style !== "repeat");
    const handler: HttpHandler = {
      ...{ type: "http", method: operation.method, url, query },
      headers: type ? { ...headers, "Content-Type": literal(type) } : headers,
      ...body,
      ...(unusual.length > 0 && { arrays: Object.fromEntries(unusual) }),
    };
    return { inputSchema, handler, warnings: [...warnings] };
  }
}

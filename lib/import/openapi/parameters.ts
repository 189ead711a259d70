import type { Style } from "@/runtime/definition/authoring";
import { isObject, type JsonObject, own } from "@/runtime/definition/json";
import { UNLISTED } from "@/runtime/definition/listed-schemas";
import type { HttpHandler } from "@/runtime/definition/types";
import type { Gathering, Operation } from "./operation";
import { convertSchema, detailFor, flatten } from "./schemas";
import { mayBe, type Place, styleOf } from "./styles";
import { listOf, literal, objectOf, resolve, textOf } from "./values";

const PLACES: Record<string, Place> = {
  path: "path",
  query: "query",
  querystring: "query",
  header: "headers",
  cookie: "cookies",
};

export function parametersOf(
  document: JsonObject,
  { path, fields }: Operation,
  warn: (message: string) => void,
): JsonObject[] {
  const resolved = listOf(fields.parameters).map((parameter) => resolve(document, parameter, warn));
  const inPath = [...path.matchAll(/\{([^{}]+)\}/g)].map(
    ([, name]): JsonObject => ({ name: name?.trim(), in: "path", schema: { type: "string" } }),
  );
  const keyOf = ({ name, in: place }: JsonObject): string =>
    `${place} ${place === "header" ? String(name).toLowerCase() : name}`;
  return [...new Map([...inPath, ...resolved].map((parameter) => [keyOf(parameter), parameter])).values()];
}

/** A header with a default is a setting, such as a version, which the model has no reason to choose. */
function fixedValue(parameter: JsonObject, { conversion }: Gathering): string | undefined {
  const { schema } = flatten(parameter.schema, conversion, []);
  const value =
    schema.default ??
    (parameter.required === true && listOf(schema.enum).length === 1 ? listOf(schema.enum)[0] : schema.const);
  // An optional number or flag, such as a page or a dry run, is the caller's to choose.
  const isSetting = typeof value === "string" || parameter.required === true || /version/i.test(textOf(parameter.name));
  return value === undefined || typeof value === "object" || !isSetting ? undefined : literal(String(value));
}

/** The members of an exploded object become keys of the request, so only those that are described are taken. */
function closed(schema: JsonObject, style: Style): JsonObject {
  const isClosed = style.endsWith("*") && isObject(schema.properties) && schema.additionalProperties === undefined;
  return isClosed ? { ...schema, [UNLISTED]: { ...objectOf(schema[UNLISTED]), additionalProperties: false } } : schema;
}

/** Adds a parameter's input and its style, and gives its template. A path's is `styled` if it needs more than the URL's own encoding. */
function addParameter(
  parameter: JsonObject,
  name: string,
  place: Place,
  gathering: Gathering,
): { template: string; styled: boolean } {
  const { inputs, styles, conversion } = gathering;
  const [type, media] = Object.entries(objectOf(parameter.content))[0] ?? [];
  const required = place === "path" || parameter.required === true;
  const given = parameter.schema ?? objectOf(media).schema ?? (/json/.test(type ?? "") ? {} : { type: "string" });
  const schema = convertSchema(
    given,
    conversion,
    detailFor(required, conversion, conversion.required),
    [],
    parameter.description,
  );
  const isTyped = type !== undefined && parameter.in !== "querystring" && /^[\w.+-]+\/[ -~]+$/.test(type);
  const style = isTyped ? (type as Style) : styleOf(parameter, place, conversion.warn);
  const isPlain = style.startsWith("simple") && !mayBe(schema, "array") && !mayBe(schema, "object");
  if (place === "query" && !isTyped) styles.setField(place, name, style, schema);
  else if (!isPlain) styles.set(place, name, style);
  const isOpen = flatten(given, conversion, []).schema.additionalProperties;
  return {
    template: inputs.add(name, textOf(parameter.in), isOpen ? schema : closed(schema, style), required),
    styled: !isPlain,
  };
}

function obstacleTo(parameter: JsonObject, name: string): string | undefined {
  if (!own(PLACES, textOf(parameter.in))) return "its place is not one that OpenAPI has";
  if (parameter.in === "header" && !/^[\w!#$%&'*+.^`|~-]+$/.test(name)) return "no header can have that name";
  const isForm = Object.keys(objectOf(parameter.content)).some((type) => type.includes("urlencoded"));
  return parameter.in === "querystring" && !isForm ? "it is a whole query that is not a form" : undefined;
}

export function addParameters(
  operation: Operation,
  gathering: Gathering,
): Pick<HttpHandler, "url" | "path" | "query" | "headers" | "cookies"> {
  const { document, warn } = gathering.conversion;
  const places = new Map<Place, Map<string, string>>();
  const inUrl = new Map<string, string>();
  const put = (place: Place, name: string, template: string): unknown =>
    places.set(place, (places.get(place) ?? new Map()).set(name, template));
  for (const parameter of parametersOf(document, operation, warn)) {
    const [name, place] = [textOf(parameter.name), own(PLACES, textOf(parameter.in)) as Place];
    const fixed = place === "headers" ? fixedValue(parameter, gathering) : undefined;
    // OpenAPI says to ignore these three headers. The sign-in sends the last, and some APIs do choose a version by the first.
    const isIgnored =
      place === "headers" && (/^(content-type|authorization)$/i.test(name) || (/^accept$/i.test(name) && !fixed));
    if (!name || isIgnored || gathering.signedIn.includes(`${parameter.in} ${name}`.toLowerCase())) continue;
    const obstacle =
      obstacleTo(parameter, name) ??
      (place === "path" && !operation.path.includes(name) && "the path has no place for it");
    if (obstacle) {
      warn(`The ${parameter.in} parameter ${name} was left out, since ${obstacle}.`);
      continue;
    }
    const { template, styled } =
      fixed === undefined ? addParameter(parameter, name, place, gathering) : { template: fixed, styled: false };
    if (place !== "path" || styled) put(place, name, template);
    if (place === "path") inUrl.set(name, styled ? `{${name}}` : template);
  }
  const url = operation.path
    .replace(/#.*/, "")
    .replace(/\{([^{}]+)\}|[{}]/g, (brace, name) => inUrl.get(name?.trim()) ?? encodeURI(brace));
  const at = (place: Place): JsonObject | undefined => places.get(place) && Object.fromEntries(places.get(place) ?? []);
  return { url, path: at("path"), query: at("query"), headers: at("headers"), cookies: at("cookies") };
}

// The library that upgrades Swagger 2.0 keeps only the names and types of a form's fields, drops fields that are shared by
// reference, and knows some list formats only in a query. Those are translated here first.

import { upgrade } from "@scalar/openapi-parser";
import { isObject, type JsonObject, own } from "@/runtime/definition/json";
import { listOf, objectOf, resolve } from "./values";

const LIST_STYLES: Record<string, string> = { ssv: "spaceDelimited", tsv: "tabDelimited", pipes: "pipeDelimited" };

function listStyle({ type, collectionFormat, in: place }: JsonObject): JsonObject {
  if (type !== "array") return {};
  const plain = place === "path" || place === "header" ? "simple" : "form";
  return { style: own(LIST_STYLES, String(collectionFormat)) ?? plain, explode: collectionFormat === "multi" };
}

function formBody(fields: JsonObject[], consumes: unknown[]): JsonObject {
  const properties = fields.map(({ name, in: _place, required: _required, format, ...schema }) => [
    name,
    // The upgrade would make a field of base64 text look like a file.
    format === "byte" ? schema : { ...schema, format },
  ]);
  const required = fields.filter((field) => field.required === true).map(({ name }) => name);
  const media = {
    schema: { type: "object", properties: Object.fromEntries(properties), required },
    encoding: Object.fromEntries(fields.map((field) => [field.name, listStyle(field)])),
  };
  const named = consumes.map(String).filter((type) => /urlencoded|^multipart\/form/.test(type));
  const hasFile = fields.some(({ type }) => type === "file");
  const types = hasFile || named.length === 0 ? ["multipart/form-data"] : named;
  return {
    required: required.length > 0,
    content: Object.fromEntries(types.map((type) => [type, structuredClone(media)])),
  };
}

function translateParameters(document: JsonObject, item: JsonObject, operation: JsonObject): void {
  const all = [...listOf(item.parameters), ...listOf(operation.parameters)].map((given) => {
    const parameter = structuredClone(resolve(document, given, () => {}));
    // A reference that leads nowhere is kept, to be reported with its operation.
    return parameter.in ? parameter : objectOf(given);
  });
  const parameters = [...new Map(all.map((each) => [`${each.in} ${each.name} ${each.$ref}`, each])).values()];
  const fields = parameters.filter((each) => each.in === "formData");
  operation.parameters = parameters
    .filter((each) => !fields.includes(each))
    .map((each) => ({ ...each, ...listStyle(each) }));
  if (fields.length > 0) operation.requestBody = formBody(fields, listOf(operation.consumes ?? document.consumes));
}

/** Swagger leaves an unstated scheme to how the file was fetched. Otherwise https is taken wherever it is allowed. */
function schemeFor(given: unknown, address: string | undefined): string {
  const allowed = listOf(given).filter((scheme) => scheme === "http" || scheme === "https");
  if (allowed.length === 1) return allowed[0] as string;
  return address?.startsWith("http:") ? "http" : "https";
}

export function fromSwagger(given: JsonObject, address: string | undefined): JsonObject {
  // YAML's aliases make one object stand in several places, and the upgrade changes objects in place.
  const document: JsonObject = JSON.parse(JSON.stringify(given));
  for (const item of Object.values(objectOf(document.paths)).filter(isObject)) {
    for (const [key, operation] of Object.entries(item))
      if (isObject(operation) && !key.startsWith("x-")) translateParameters(document, item, operation);
    delete item.parameters;
  }
  const { parameters: _, ...rest } = document;
  return objectOf(upgrade({ ...rest, schemes: [schemeFor(document.schemes, address)], swagger: "2.0" }).specification);
}

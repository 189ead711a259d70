import { upgrade } from "@scalar/openapi-parser";
import { CORE_SCHEMA, load, Type } from "js-yaml";
import { resolveLocalRef } from "@/runtime/definition/arguments";
import { isObject, type JsonObject, own } from "@/runtime/definition/json";
import { limits } from "@/runtime/definition/limits";
import { decodeText, InputError, parseJson } from "@/runtime/definition/text";

/** The core schema, which leaves a date as the text that it is, with << merges. */
const YAML_SCHEMA = CORE_SCHEMA.extend({
  implicit: [new Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (text) => text === "<<" })],
});

const MOST_VALUES = 3_000_000;

export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string => (typeof value === "string" ? value.trim() : "");

function parseYaml(text: string): unknown {
  try {
    return load(text, { schema: YAML_SCHEMA, json: true });
  } catch (error) {
    throw new InputError(`The file is not valid YAML: ${(error as Error).message.split("\n")[0]}`);
  }
}

/** A few lines of YAML aliases can stand for billions of values, so this counts them as they would be expanded. */
function checkSize(root: unknown): void {
  let values = 0;
  const visit = (value: unknown, depth: number): void => {
    if (++values > MOST_VALUES) throw new InputError("The file expands to more than the limit of 3,000,000 values.");
    if (depth > limits.jsonDepth) throw new InputError(`The file is nested more than ${limits.jsonDepth} levels deep.`);
    if (typeof value === "object" && value !== null)
      for (const member of Object.values(value)) visit(member, depth + 1);
  };
  visit(root, 0);
}

export const FORM_ENCODING = "x-form-encoding";
const STYLES: Record<string, JsonObject> = {
  multi: {},
  ssv: { style: "spaceDelimited" },
  pipes: { style: "pipeDelimited" },
};

/** Swagger 2.0 joins a form's list with commas unless it says otherwise, and the upgrade to OpenAPI 3 loses that. */
function withFormEncodings(document: JsonObject): JsonObject {
  for (const operation of Object.values(objectOf(document.paths)).flatMap((item) =>
    Object.values(objectOf(item)).filter(isObject),
  )) {
    const lists = listOf(operation.parameters)
      .map((each) => resolve(document, each, () => {}))
      .filter((each) => each.in === "formData" && each.type === "array");
    if (lists.length > 0)
      operation[FORM_ENCODING] = Object.fromEntries(
        lists.map(({ name, collectionFormat }) => [name, own(STYLES, String(collectionFormat)) ?? { explode: false }]),
      );
  }
  return document;
}

/** Reads Swagger 2.0 or OpenAPI 3, in JSON or YAML, as OpenAPI 3. */
export function readDocument(bytes: Uint8Array): JsonObject {
  // Pasted from a chat or a web page, it may come in a code fence, or be indented with no-break spaces.
  const text = decodeText(bytes, "The file")
    .replace(/^\s*```\w*\r?\n([\s\S]*)```\s*$/, "$1")
    .replaceAll("\u00A0", " ");
  const parsed = /^\s*\{/.test(text) ? parseJson(Buffer.from(text), "The file") : parseYaml(text);
  checkSize(parsed);
  const document = objectOf(parsed);
  if (/^3(\.|$)/.test(String(document.openapi))) return document;
  if (!/^2(\.0)?$/.test(String(document.swagger))) {
    throw new InputError('This is not an API description: it has neither "openapi": "3.x" nor "swagger": "2.0".');
  }
  return objectOf(
    upgrade({ ...withFormEncodings(JSON.parse(JSON.stringify(document))), swagger: "2.0" }).specification,
  );
}

/** Follows references inside the document. One to a file or a URL is reported and never fetched. */
export function resolve(document: JsonObject, value: unknown, warn: (message: string) => void): JsonObject {
  let found = objectOf(value);
  for (let hops = 0; typeof found.$ref === "string" && hops < 20; hops++) {
    const { $ref, ...siblings } = found;
    const target = resolveLocalRef(document, $ref);
    if (target === undefined) warn(`The reference ${$ref} is not in this file, and was not followed.`);
    found = { ...objectOf(target), ...siblings };
  }
  return found;
}

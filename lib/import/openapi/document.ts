import { CORE_SCHEMA, load, Type } from "js-yaml";
import type { JsonObject } from "@/runtime/definition/json";
import { limits } from "@/runtime/definition/limits";
import { decodeText, InputError, parseJson } from "@/runtime/definition/text";
import { fromSwagger } from "./swagger";
import { objectOf } from "./values";

/** The core schema, which leaves a date as the text that it is, with << merges. */
const YAML_SCHEMA = CORE_SCHEMA.extend({
  implicit: [new Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (text) => text === "<<" })],
});

const MOST_VALUES = 3_000_000;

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

/** Reads Swagger 2.0 or OpenAPI 3, in JSON or YAML, as OpenAPI 3. */
export function readDocument(bytes: Uint8Array, address?: string): JsonObject {
  // Pasted from a chat or a web page, it may come in a code fence, or be indented with no-break spaces.
  const text = decodeText(bytes, "The file")
    .replace(/^\s*```\w*\r?\n([\s\S]*)```\s*$/, "$1")
    .replaceAll("\u00A0", " ");
  const parsed = /^\s*(\{|\/[/*])/.test(text) ? parseJson(Buffer.from(text), "The file") : parseYaml(text);
  checkSize(parsed);
  const document = objectOf(parsed);
  if (/^3(\.|$)/.test(String(document.openapi))) return document;
  if (!/^2(\.0)?$/.test(String(document.swagger))) {
    throw new InputError('This is not an API description: it has neither "openapi": "3.x" nor "swagger": "2.0".');
  }
  return fromSwagger(document, address);
}

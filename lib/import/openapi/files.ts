import { FILE_SCHEMA } from "@/runtime/definition/file-input";
import type { JsonObject } from "@/runtime/definition/json";
import { textOf } from "./values";

export const isBinaryType = (type: unknown): boolean =>
  textOf(type) !== "" && !/json|xml|^text\/|urlencoded/.test(textOf(type));

export function isBinary({ format, type, contentEncoding, contentMediaType }: JsonObject): boolean {
  return (
    format === "binary" ||
    format === "base64" ||
    type === "file" ||
    contentEncoding !== undefined ||
    isBinaryType(contentMediaType)
  );
}

export const fileInput = (description?: string): JsonObject => ({ ...structuredClone(FILE_SCHEMA), description });

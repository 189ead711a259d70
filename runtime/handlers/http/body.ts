import type { HttpRequest } from "../../definition/authoring";
import { isObject, own } from "../../definition/json";
import type { ArrayStyles } from "../../definition/types";
import { CallFailure } from "../../server/failure";
import { encodeFields } from "./fields";
import { asFile } from "./files";
import { multipartBody } from "./multipart";
import { asText, isBinary } from "./values";

export type Body = string | FormData | Blob;

type BodyParts = Pick<HttpRequest, "body" | "bodyType" | "optionalBody" | "styles">;

const FORM = "application/x-www-form-urlencoded";

const badArgument = (message: string): CallFailure => new CallFailure("invalid_arguments", message);

function isLeftOut({ body, optionalBody }: BodyParts): boolean {
  if (!optionalBody || !isObject(body)) return body === undefined;
  const given = Object.keys(body);
  const missing = optionalBody.required?.find((key) => own(body, key) === undefined);
  if (given.length > 0 && missing !== undefined)
    throw badArgument(`"${missing}" is required once "${given[0]}" is given.`);
  return given.length === 0;
}

/** JSON would write each of these as {}, or as a list of numbers. */
function withoutBytes(_key: string, value: unknown): unknown {
  if (isBinary(value))
    throw new TypeError('A file can be sent only with the bodyType "multipart", or as the whole body.');
  return value;
}

/** The body and its media type. A multipart body knows its own. */
export function encodeBody(parts: BodyParts, arrays: ArrayStyles | undefined): [body?: Body, type?: string] {
  if (isLeftOut(parts)) return [];
  const { body, bodyType = "json", styles } = parts;
  if (body instanceof FormData) return [body];
  if (body instanceof URLSearchParams) return [String(body), FORM];
  if (bodyType === "file" || isBinary(body)) {
    const file = asFile(body);
    if (!file) throw badArgument("The body must be a file: {name, mimeType, base64}.");
    return [file, file.type];
  }
  if (bodyType === "json") return [JSON.stringify(body, withoutBytes), "application/json"];
  if (bodyType === "text") return [asText(body), "text/plain; charset=utf-8"];
  if (bodyType === "ndjson")
    return [
      [body]
        .flat()
        .map((line) => `${JSON.stringify(line, withoutBytes)}\n`)
        .join(""),
      "application/x-ndjson",
    ];
  if (!isObject(body)) throw badArgument(`A ${bodyType} body must be an object.`);
  const rules = { styles: styles?.body, arrays };
  if (bodyType === "multipart") return [multipartBody(body, rules)];
  for (const value of Object.values(body).flat()) withoutBytes("", value);
  return [encodeFields(body, rules), FORM];
}

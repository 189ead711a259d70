import { createHash } from "node:crypto";
import { HTTP_METHODS } from "@/runtime/definition/http-methods";
import type { JsonObject } from "@/runtime/definition/json";
import type { Operation } from "./operation";
import { listOf, objectOf, resolve, textOf, unaccented } from "./values";

/** The keys of a path item that are not operations. */
const OTHER_KEYS = /^(summary|description|servers|parameters|additionalOperations|x-.*)$/;
/** Cursor allows about 60 characters for a server's name and a tool's together. */
const MOST_NAME_LENGTH = 44;

/** The operations that can become tools. Each of the others is named in a warning. */
export function operationsOf(document: JsonObject, warn: (message: string) => void): Operation[] {
  const webhooks = Object.keys(objectOf(document.webhooks));
  if (webhooks.length > 0)
    warn(
      `Webhooks are calls that the API makes, and were left out: ${webhooks.slice(0, 10).join(", ")}${webhooks.length > 10 ? ", …" : "."}`,
    );
  return Object.entries(objectOf(document.paths))
    .filter(([path]) => !path.startsWith("x-"))
    .flatMap(([path, given]) => {
      const item = resolve(document, given, (message) => warn(`${path}: ${message}`));
      const listed = Object.entries(item).filter(([key]) => !OTHER_KEYS.test(key));
      return [...listed, ...Object.entries(objectOf(item.additionalOperations))].flatMap(([key, operation]) => {
        const [method, own] = [key.toUpperCase(), resolve(document, operation, warn)];
        if (!HTTP_METHODS.includes(method)) {
          warn(`${method} ${path} was left out, since a handler cannot send that method.`);
          return [];
        }
        const parameters = [...listOf(item.parameters), ...listOf(own.parameters)];
        return [{ method, path, fields: { servers: item.servers, ...own, parameters } }];
      });
    });
}

/** A name that is shared or too long gets a mark of its own method and path, so no other operation can change it. */
export function toolNames(operations: Operation[]): string[] {
  const words = (text: string): string =>
    unaccented(text)
      .replace(/[^\w-]+/g, "_")
      .replace(/^_+|_+$/g, "");
  const wanted = operations.map(
    ({ method, path, fields }) =>
      words(textOf(fields.operationId)) || words(`${method.toLowerCase()} ${path.replace(/\{/g, "by ")}`),
  );
  return operations.map(({ method, path }, index) => {
    const name = wanted[index] as string;
    if (name.length <= MOST_NAME_LENGTH && wanted.indexOf(name) === wanted.lastIndexOf(name)) return name;
    return `${name.slice(0, MOST_NAME_LENGTH - 7)}_${createHash("sha256").update(`${method} ${path}`).digest("hex").slice(0, 6)}`;
  });
}

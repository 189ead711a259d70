import { createHash } from "node:crypto";
import { validateDefinition } from "@/runtime/check/validate";
import type { JsonObject } from "@/runtime/definition/json";
import { limits } from "@/runtime/definition/limits";
import { InputError } from "@/runtime/definition/text";
import { type Definition, type EnvVariable, FORMAT, type Tool } from "@/runtime/definition/types";
import { chooseAuth, hostOf, serverUrl } from "./connection";
import { listOf, objectOf, readDocument, resolve, textOf } from "./document";
import { convertOperation, literal, type Operation } from "./operation";
import { withOrigin } from "./origin";
import { summarise } from "./schemas";
import type { OpenApiUpdate } from "./update";

export interface OpenApiImport {
  definition: Definition;
  warnings: string[];
  /** Each tool's tags, in the order of the tools. */
  tags: string[][];
  update?: OpenApiUpdate;
}

const METHODS = ["get", "put", "post", "patch", "delete", "head", "options"];
/** Cursor allows about 60 characters for a server's name and a tool's together. */
const MOST_NAME_LENGTH = 44;

const unaccented = (text: string): string => text.normalize("NFKD").replace(/\p{M}/gu, "");

function operationsOf(document: JsonObject, warn: (message: string) => void): Operation[] {
  return Object.entries(objectOf(document.paths))
    .filter(([path]) => !path.startsWith("x-"))
    .flatMap(([path, given]) => {
      const item = resolve(document, given, warn);
      return Object.keys(item)
        .filter((key) => METHODS.includes(key))
        .map((method) => {
          const own = objectOf(item[method]);
          const fields = {
            servers: item.servers,
            ...own,
            parameters: [...listOf(item.parameters), ...listOf(own.parameters)],
          };
          return { method: method.toUpperCase(), path, fields };
        });
    });
}

/** A name that is shared or too long gets a mark of its own method and path, so no other operation can change it. */
function toolNames(operations: Operation[]): string[] {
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

function annotationsOf(method: string): JsonObject {
  if (["GET", "HEAD", "OPTIONS"].includes(method)) return { readOnlyHint: true };
  // POST is left at MCP's cautious default, because many APIs change and cancel things with it.
  return {
    readOnlyHint: false,
    ...(method !== "POST" && { destructiveHint: true }),
    idempotentHint: method === "PUT" || method === "DELETE",
  };
}

/** Every operation of an API description as a tool. `address` is where it was fetched from, which its own addresses may be relative to. */
export function convertOpenApi(bytes: Uint8Array, address?: string): OpenApiImport {
  const document = readDocument(bytes);
  const warnings: string[] = [];
  const warn = (message: string): void => void warnings.push(message);
  const operations = operationsOf(document, warn);
  if (operations.length === 0) throw new InputError("The file describes no operation.");
  if (operations.length > limits.items)
    throw new InputError(`The file has ${operations.length} operations, and a server can have 2,000.`);

  const info = objectOf(document.info);
  const name =
    unaccented(textOf(info.title))
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .slice(0, 40)
      .replace(/^-|-$/g, "") || "api";
  const baseUrl =
    serverUrl(document.servers) ??
    operations.map(({ fields }) => serverUrl(fields.servers)).find(Boolean) ??
    (address && serverUrl(document.servers, address));
  if (!baseUrl) warn("The file gives no whole server address. Set BASE_URL, and add its host to the allowed hosts.");
  const auth = chooseAuth(document, operations, baseUrl || undefined, warn);
  const urls = [baseUrl, auth?.type === "clientCredentials" ? auth.tokenUrl : undefined];

  const names = toolNames(operations);
  const tools = operations.map((operation, index): Tool => {
    const { method, path, fields } = operation;
    const { inputSchema, handler, warnings: own } = convertOperation(document, operation);
    for (const message of own) warn(`${names[index]} (${method} ${path}): ${message}`);
    const server = serverUrl(fields.servers);
    urls.push(server);
    const about = [...new Set([textOf(fields.summary), textOf(fields.description)])].filter(Boolean).join("\n");
    const tool = {
      name: names[index] as string,
      description: `${fields.deprecated === true ? "Deprecated. " : ""}${summarise(about, 1_000) ?? `${method} ${path}`}`,
      inputSchema,
      annotations: annotationsOf(method),
      handler: { ...handler, api: name, url: (server && server !== baseUrl ? literal(server) : "") + handler.url },
    };
    return withOrigin(tool, `${method} ${path}`);
  });
  const secrets = [...JSON.stringify(auth ?? {}).matchAll(/env\.((?:API|CLIENT)_\w+)/g)].map(
    ([, variable]): EnvVariable => ({ name: variable as string, secret: true }),
  );
  const validation = validateDefinition({
    format: FORMAT,
    name,
    title: summarise(info.title, 200),
    description: summarise(info.description, 300),
    env: [{ name: "BASE_URL", description: "The API's address", default: baseUrl }, ...secrets],
    allowedHosts: [...new Set(urls.flatMap((url) => hostOf(url ?? "") ?? []))],
    apis: { [name]: { baseUrl: "{{env.BASE_URL}}", auth } },
    tools,
  });
  if (!validation.ok) throw new InputError(validation.issues);
  // Without tags, the first word of the path groups operations about as well.
  const tags = operations.map(({ path, fields }) => {
    const given = listOf(fields.tags).map(String);
    return given.length > 0
      ? given
      : [path.split("/").find((segment) => /^(?!v\d|api$)[a-z]/i.test(segment)) ?? "other"];
  });
  return { definition: validation.definition, warnings, tags };
}

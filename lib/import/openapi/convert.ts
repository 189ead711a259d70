import { withOrigin } from "@/lib/import/updates/origin";
import { validateDefinition } from "@/runtime/check/validate";
import { isSafeMethod } from "@/runtime/definition/http-methods";
import type { JsonObject } from "@/runtime/definition/json";
import { limits } from "@/runtime/definition/limits";
import { InputError } from "@/runtime/definition/text";
import { type Definition, FORMAT, givenOAuth, type HttpHandler, type Tool } from "@/runtime/definition/types";
import { readDocument } from "./document";
import { convertOperation } from "./operation";
import { operationsOf, toolNames } from "./operations";
import { summarise } from "./schemas";
import { hostOf, serverUrl } from "./servers";
import { accepts, chooseSignIn, connect, type SignInChoice, signInsOf } from "./sign-ins";
import type { OpenApiUpdate } from "./update";
import { listOf, literal, objectOf, textOf, unaccented } from "./values";

export interface OpenApiImport {
  definition: Definition;
  warnings: string[];
  /** Each tool's tags, in the order of the tools. */
  tags: string[][];
  /** The ways to sign in that it offers, and the name of the one that the definition has. */
  signIns: SignInChoice[];
  signIn: string;
  update?: OpenApiUpdate;
}

export interface OpenApiOptions {
  /** Where the description was fetched from, which its own addresses may be relative to. */
  address?: string;
  /** The name of one of `signIns`. */
  signIn?: string;
}

/** The fixed headers that every operation has, with one value. They belong to the API. */
function sharedHeaders([first, ...others]: HttpHandler[]): JsonObject {
  const shared = Object.entries(first?.headers ?? {}).filter(
    ([name, value]) =>
      name !== "Content-Type" &&
      !String(value).startsWith("{{") &&
      others.every(({ headers }) => headers?.[name] === value),
  );
  return Object.fromEntries(shared);
}

function orNothing(members: [string, unknown][]): JsonObject | undefined {
  return members.length > 0 ? Object.fromEntries(members) : undefined;
}

function annotationsOf(method: string): JsonObject {
  if (isSafeMethod(method)) return { readOnlyHint: true };
  // POST is left at MCP's cautious default, because many APIs change and cancel things with it.
  return {
    readOnlyHint: false,
    ...(method !== "POST" && { destructiveHint: true }),
    idempotentHint: method === "PUT" || method === "DELETE",
  };
}

/** Every operation of an API description as a tool. */
export function convertOpenApi(bytes: Uint8Array, { address, signIn: wanted }: OpenApiOptions = {}): OpenApiImport {
  const document = readDocument(bytes, address);
  const warnings: string[] = [];
  const warn = (message: string): void => void warnings.push(message);
  const operations = operationsOf(document, warn);
  if (operations.length === 0)
    throw new InputError(`The file describes no operation that can be a tool. ${warnings[0] ?? ""}`.trim());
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
  const signIns = signInsOf(document, operations, baseUrl || undefined, warn);
  const signIn = chooseSignIn(signIns, wanted);
  const { api, env, signedIn } = connect(signIn, document, operations);
  const urls = [
    baseUrl,
    api.auth?.type === "clientCredentials" ? api.auth.tokenUrl : givenOAuth(env[0]?.personal)?.tokenUrl,
  ];

  const names = toolNames(operations);
  const converted = operations.map((operation) => convertOperation(document, operation, signedIn));
  const shared = sharedHeaders(converted.map(({ handler }) => handler));
  const tools = operations.map((operation, index): Tool => {
    const { method, path, fields } = operation;
    const { inputSchema, handler, warnings: own } = converted[index] as (typeof converted)[number];
    if (!accepts(document, operation, signIn.schemes)) own.push("It needs another sign-in than the chosen one.");
    const headers = orNothing(Object.entries(handler.headers ?? {}).filter(([key]) => !Object.hasOwn(shared, key)));
    for (const message of own) warn(`${names[index]} (${method} ${path}): ${message}`);
    const server = serverUrl(fields.servers);
    urls.push(server);
    const about = [...new Set([textOf(fields.summary), textOf(fields.description)])].filter(Boolean).join("\n");
    const tool = {
      name: names[index] as string,
      description: `${fields.deprecated === true ? "Deprecated. " : ""}${summarise(about, 1_000) ?? `${method} ${path}`}`,
      inputSchema,
      annotations: annotationsOf(method),
      handler: {
        ...handler,
        headers,
        api: name,
        url: (server && server !== baseUrl ? literal(server) : "") + handler.url,
      },
    };
    return withOrigin(tool, `${method} ${path}`, listOf(fields.tags).map(String));
  });
  const validation = validateDefinition({
    format: FORMAT,
    name,
    title: summarise(info.title, 200),
    description: summarise(info.description, 300),
    env: [{ name: "BASE_URL", description: "The API's address", default: baseUrl }, ...env],
    allowedHosts: [...new Set(urls.flatMap((url) => hostOf(url ?? "") ?? []))],
    apis: { [name]: { ...api, headers: orNothing(Object.entries({ ...shared, ...api.headers })) } },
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
  const choices = signIns.map(({ name, label, description }) => ({ name, label, description }));
  return { definition: validation.definition, warnings, tags, signIns: choices, signIn: signIn.name };
}

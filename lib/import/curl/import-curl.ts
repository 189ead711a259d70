import { refusingBadInput, StudioError } from "@/lib/base/errors";
import { validateDefinition } from "@/runtime/check/validate";
import { isSafeMethod } from "@/runtime/definition/http-methods";
import { decodeText, InputError } from "@/runtime/definition/text";
import { type Definition, FORMAT } from "@/runtime/definition/types";
import { addressOf, pathTemplate } from "./address";
import { bodyOf, DATA } from "./body";
import { type CurlCommand, has, parseCurl, valuesOf } from "./command";
import { basicAuth, headersOf } from "./headers";
import { decodePairs, encodedData, fieldsOf, queryTemplate } from "./pairs";
import { type Choice, type Role, ToolBuilder } from "./tool-builder";

export interface CurlImport {
  definition: Definition;
  warnings: string[];
  /** The credentials that were in the command, by the name of the secret that replaces each. */
  values: Record<string, string>;
  choices: Choice[];
}

function methodOf(command: CurlCommand): string {
  const sends = !has(command, "get") && command.options.some(([name]) => /^(data|json|form)/.test(name));
  const implied = has(command, "head") ? "HEAD" : has(command, "upload-file") ? "PUT" : sends ? "POST" : "GET";
  return (
    valuesOf(command, /^request$/)
      .at(-1)
      ?.toUpperCase() ?? implied
  );
}

/** `path` is the template, so that a secret in it is in neither the name nor the description. */
function named(method: string, path: string, site: string): { name: string; description: string } {
  const shown = path.replace(/\{\{\w+\.([\w-]+)\}\}/g, "{$1}");
  const noun =
    shown.split("/").findLast((segment) => /^[a-z][\w.-]*$/i.test(segment) && !/^v\d+$|\d{3}/.test(segment)) ?? site;
  const name = `${method}_${noun}`
    .toLowerCase()
    .replace(/\.json$/, "")
    .replace(/\W+/g, "_");
  return { name: name.slice(0, 48), description: `${method} ${shown || "/"}` };
}

function toDefinition(command: CurlCommand, roles: Record<string, Role>): CurlImport {
  const address = addressOf(command);
  const [builder, method, api] = [
    new ToolBuilder(address.site, roles),
    methodOf(command),
    address.site.replaceAll("-", "_"),
  ];
  const headers = headersOf(command, builder);
  const header = (name: string): unknown => Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1];
  // As in curl, a header of the command's own wins over -u.
  const auth = header("authorization") === undefined ? basicAuth(command, address.user, builder) : undefined;
  const [origin, path] = [builder.literal(address.origin), pathTemplate(address.path, builder)];
  const search = [
    address.search,
    ...encodedData(command, /^url-query$/),
    ...(has(command, "get") ? encodedData(command, DATA) : []),
  ]
    .filter(Boolean)
    .join("&");
  const pairs = decodePairs(search);
  const [query, inUrl] = pairs
    ? [fieldsOf(pairs, "query", builder), ""]
    : [undefined, search && `?${queryTemplate(search, builder, command.warnings)}`];
  const { type, ...body } = bodyOf(command, String(header("content-type") ?? "").toLowerCase(), builder);
  if (type && header("content-type") === undefined) headers["Content-Type"] = type;
  if (has(command, "json") && header("accept") === undefined) headers.Accept = "application/json";
  if (body.body !== undefined && /^(GET|HEAD)$/.test(method))
    command.warnings.push(`A handler cannot send a body with ${method}. Many APIs take POST for the same request.`);

  const { properties, required } = builder;
  const tool = {
    ...named(method, path, address.site),
    inputSchema: {
      type: "object",
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required }),
    },
    annotations: { readOnlyHint: isSafeMethod(method) },
    handler: {
      type: "http",
      ...(auth && { api }),
      method,
      url: (auth ? "" : origin) + path + inUrl,
      query,
      ...(Object.keys(headers).length > 0 && { headers }),
      ...body,
    },
  };
  const validation = validateDefinition({
    format: FORMAT,
    name: address.site,
    env: [...builder.env.values()],
    allowedHosts: address.host ? [address.host] : [],
    ...(auth && { apis: { [api]: { baseUrl: origin, auth } } }),
    tools: [tool],
  });
  if (!validation.ok) throw new InputError(validation.issues);
  const { warnings } = command;
  return {
    definition: validation.definition,
    warnings,
    values: Object.fromEntries(builder.values),
    choices: builder.choices,
  };
}

/** Makes a server with one tool from a pasted command. Nothing is sent or saved. `roles` are by the ids of `choices`. */
export function importCurl(bytes: Uint8Array, roles: Record<string, Role> = {}): CurlImport {
  if (bytes.length > 64 * 1024) throw new StudioError("too_large", "A curl command can be 64 KiB at most.");
  return refusingBadInput("It cannot be imported.", () =>
    toDefinition(parseCurl(decodeText(bytes, "The command")), roles),
  );
}

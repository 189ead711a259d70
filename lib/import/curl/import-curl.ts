import { parse as parseHost } from "tldts";
import { refusingBadInput, StudioError } from "@/lib/base/errors";
import { validateDefinition } from "@/runtime/check/validate";
import { parseAllowedHost } from "@/runtime/definition/hosts";
import { findTooDeep, isObject, type JsonObject } from "@/runtime/definition/json";
import { decodeText, InputError } from "@/runtime/definition/text";
import { type Definition, FORMAT, type HttpHandler } from "@/runtime/definition/types";
import { type CurlCommand, parseCurl } from "./command";
import { isCredential, ToolBuilder } from "./tool-builder";
import { VARIABLE } from "./words";

export interface CurlImport {
  definition: Definition;
  warnings: string[];
  /** The credentials that were in the command, by the name of the secret that replaces each. */
  values: Record<string, string>;
}

type Pair = [string, string];

/** The browser's or the connection's own, which a server's request must not copy. */
const DROPPED =
  /^(host|connection|content-length|accept-encoding|sec-.*|priority|pragma|dnt|te|upgrade-insecure-requests|if-none-match|if-modified-since)$/i;

function cut(text: string, separator: string): Pair {
  const at = text.indexOf(separator);
  return at === -1 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}

function valuesOf({ options }: CurlCommand, names: RegExp): string[] {
  return options.filter(([name]) => names.test(name)).map(([, value]) => value);
}

/** The data as curl would put it on the wire. */
function encodedData({ options }: CurlCommand, names: RegExp): string[] {
  return options
    .filter(([name]) => names.test(name))
    .map(([name, value]) => {
      const encodes = name === "data-urlencode" || name === "url-query";
      if (name !== "data-raw" && (encodes ? /^[^=]*@/ : /^@/).test(value)) {
        throw new InputError(
          `The command sends the file ${value.replace(/^.*?@/, "")}. Put its contents in the command instead.`,
        );
      }
      if (!encodes) return value;
      const [key, text] = cut(value, "=");
      return new URLSearchParams([[key, text]]).toString();
    });
}

function fields(pairs: Iterable<Pair>, builder: ToolBuilder): JsonObject | undefined {
  const grouped = new Map<string, string[]>();
  for (const [key, value] of pairs) grouped.set(key, [...(grouped.get(key) ?? []), value]);
  if (grouped.size === 0) return undefined;
  return Object.fromEntries([...grouped].map(([key, all]) => [key, builder.field(key, all.length > 1 ? all : all[0])]));
}

function headersOf(command: CurlCommand, userInUrl: string, builder: ToolBuilder): JsonObject {
  const headers = new Map<string, string>();
  const user = valuesOf(command, /^user$/).at(-1) ?? userInUrl;
  const pairs = command.options.flatMap(([option, value]): Pair[] => {
    if (option === "header") return [cut(value, ":").map((part) => part.trim()) as Pair];
    if (option === "oauth2-bearer") return [["Authorization", `Bearer ${value}`]];
    return /^(cookie|user-agent|referer)$/.test(option) ? [[option, value]] : [];
  });
  for (const [name, value] of pairs.filter(([key, text]) => text !== "" && !DROPPED.test(key))) {
    const [, scheme, token] = (/^authorization$/i.test(name) && /^(\w+ )(.+)$/.exec(value)) || [];
    if (token) headers.set(name, scheme + builder.secret("token", token));
    else
      headers.set(name, isCredential(name) ? builder.secret(name.replace(/^x-/i, ""), value) : builder.literal(value));
  }
  return Object.fromEntries([...headers].filter(([name]) => !(user && /^authorization$/i.test(name))));
}

/** Undefined unless it is JSON that would be sent again with the same digits. */
function asJson(text: string): unknown {
  try {
    const value = JSON.parse(text);
    return /[:,[]\s*-?\d{16}/.test(text) || findTooDeep(value, 100) ? undefined : value;
  } catch {
    return undefined;
  }
}

function bodyOf(
  command: CurlCommand,
  data: string,
  type: string,
  builder: ToolBuilder,
): Pick<HttpHandler, "body" | "bodyType"> {
  const form = command.options
    .filter(([name]) => name.startsWith("form"))
    .flatMap(([name, value]): Pair[] => {
      const [key, text] = cut(value, "=");
      if (name === "form-string") return [[key, text]];
      if (!/^[@<]/.test(text)) return [[key, text.replace(/^"(.*)"$/s, "$1")]];
      command.warnings.push(`The field ${key} sends a file, and was left out.`);
      return [];
    });
  if (form.length > 0) return { bodyType: "multipart", body: fields(form, builder) };
  if (data === "") return {};
  const json = type === "" || type.includes("json") ? asJson(data) : undefined;
  if (typeof json === "object" && type === "")
    command.warnings.push("The body is JSON, so it is sent as JSON. curl would have called it a form.");
  if (isObject(json))
    return { body: Object.fromEntries(Object.entries(json).map(([key, value]) => [key, builder.field(key, value)])) };
  if (Array.isArray(json)) return { body: builder.field("body", json) };
  if ((type === "" || type.includes("urlencoded")) && /^[^{[]*=/.test(data))
    return { bodyType: "form", body: fields(new URLSearchParams(data), builder) };
  command.warnings.push("The body is kept as fixed text. Look through it for credentials.");
  return { bodyType: "text", body: builder.literal(data) };
}

function toDefinition(command: CurlCommand): CurlImport {
  const given = /^(\w+:\/\/|\uE000)/.test(command.url) ? command.url : `http://${command.url}`;
  const [, scheme = "", userInUrl = "", host = "", path = "", search = ""] =
    /^(https?:\/\/|(?=\uE000))(?:([^/?#]*)@)?([^/?#]+)([^?#]*)\??([^#]*)/i.exec(given) ?? [];
  const isKnownHost = host.search(VARIABLE) === -1;
  if (!host || (isKnownHost && !parseAllowedHost(host)))
    throw new InputError("The command's URL is not an http or https address.");
  const site =
    (isKnownHost &&
      parseHost(host)
        .domainWithoutSuffix?.toLowerCase()
        .replace(/[^a-z0-9]+/g, "-")
        .replace(/^-|(?<=^.{40}).+/g, "")) ||
    "api";
  const builder = new ToolBuilder(site);
  if (!isKnownHost) command.warnings.push("The host is in a variable. Add it to the allowed hosts yourself.");

  const has = (option: string): boolean => command.options.some(([name]) => name === option);
  const headers = headersOf(command, userInUrl, builder);
  const type = has("json")
    ? "application/json"
    : String(Object.entries(headers).find(([name]) => /^content-type$/i.test(name))?.[1] ?? "");
  const data = encodedData(command, /^(data|json)/).join(has("json") ? "" : "&");
  const query = fields(
    new URLSearchParams([search, ...encodedData(command, /^url-query$/), has("get") ? data : ""].join("&")),
    builder,
  );
  const body = bodyOf(command, has("get") ? "" : data, type.toLowerCase(), builder);
  if (has("json") && body.bodyType === "text") headers["Content-Type"] = type;
  const sends = !has("get") && command.options.some(([name]) => /^(data|json|form)/.test(name));
  const method =
    valuesOf(command, /^request$/)
      .at(-1)
      ?.toUpperCase() ?? (has("head") ? "HEAD" : sends ? "POST" : "GET");

  const account = valuesOf(command, /^user$/).at(-1);
  const [username, password] =
    account === undefined
      ? cut(userInUrl, ":").map(
          (part) => new URLSearchParams(`a=${part.replace(/[+&]/g, encodeURIComponent)}`).get("a") ?? "",
        )
      : cut(account, ":");
  // Many APIs take the key as the user's name, so that is a secret too.
  const auth = (username || password) && {
    type: "basic" as const,
    username: builder.secret("user", username ?? ""),
    password: builder.secret("password", password ?? ""),
  };
  const origin = builder.literal(scheme.toLowerCase() + host);
  const url = (auth ? "" : origin) + builder.literal(path);
  const noun =
    path
      .replace(VARIABLE, "")
      .split("/")
      .findLast((segment) => /^[a-z][\w.-]*$/i.test(segment) && !/^v\d+$|\d{3}/.test(segment)) ?? site;
  const tool = {
    name: `${method}_${noun}`
      .toLowerCase()
      .replace(/\.json$/, "")
      .replace(/\W+/g, "_")
      .slice(0, 48),
    description: `${method} ${path.replace(VARIABLE, "{$1}") || "/"}`,
    inputSchema: { type: "object", properties: Object.fromEntries(builder.properties) },
    annotations: { readOnlyHint: method === "GET" || method === "HEAD" },
    handler: {
      type: "http",
      ...(auth && { api: site.replaceAll("-", "_") }),
      method,
      url,
      query,
      ...(Object.keys(headers).length > 0 && { headers }),
      ...body,
    },
  };
  const validation = validateDefinition({
    format: FORMAT,
    name: site,
    env: [...builder.env.values()],
    allowedHosts: isKnownHost ? [host.toLowerCase()] : [],
    ...(auth && { apis: { [site.replaceAll("-", "_")]: { baseUrl: origin, auth } } }),
    tools: [tool],
  });
  if (!validation.ok) throw new InputError(validation.issues);
  return { definition: validation.definition, warnings: command.warnings, values: Object.fromEntries(builder.values) };
}

/** Makes a server with one tool from a pasted command. Nothing is sent or saved. */
export function importCurl(bytes: Uint8Array): CurlImport {
  if (bytes.length > 64 * 1024) throw new StudioError("too_large", "A curl command can be 64 KiB at most.");
  return refusingBadInput("It cannot be imported.", () => toDefinition(parseCurl(decodeText(bytes, "The command"))));
}

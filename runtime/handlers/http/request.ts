import type { HttpRequest } from "../../definition/authoring";
import { own } from "../../definition/json";
import type { TemplateScope } from "../../definition/template";
import type { Api, HttpHandler } from "../../definition/types";
import { CallFailure } from "../../server/failure";
import { type Body, encodeBody } from "./body";
import { encodeFields } from "./fields";
import { TypedForm } from "./multipart";
import { asItIs, styledText } from "./styles";
import { baseUrl, requestUrl, resolveUrl } from "./url";
import { asText, fill, prune } from "./values";

export interface UpstreamRequest {
  method: string;
  url: URL;
  headers: Headers;
  body: Body | undefined;
}

/** `encoded` is one or more `key=value` pairs. */
export function addQuery(url: URL, encoded: string): void {
  url.search = [url.search.slice(1), encoded].filter(Boolean).join("&");
}

export function setHeader(headers: Headers, name: string, value: unknown): void {
  const text = Array.isArray(value) ? value.map(asText).join(", ") : asText(value);
  if (/[^\t\x20-\x7e\x80-\xff]/.test(text)) {
    throw new CallFailure(
      "invalid_arguments",
      `The header ${name} cannot hold a line break, or a character outside Latin-1.`,
    );
  }
  headers.set(name, text);
}

/** A request's own parts, with nothing left to fill in. */
export interface RequestParts extends Omit<HttpRequest, "url" | "method"> {
  method: string;
  url: URL;
  /** The headers, in lower case, that the API's sign-in must leave as they are. */
  ownHeaders: string[];
}

type Values = Pick<HttpRequest, "path" | "query" | "headers" | "cookies" | "body">;

function eachValue({ path, query, headers, cookies, body }: Values, change: (value: unknown) => unknown): Values {
  return {
    path: change(path),
    query: change(query),
    headers: change(headers),
    cookies: change(cookies),
    body: change(body),
  } as Values;
}

const namesIn = (headers: Values["headers"] = {}): string[] =>
  Object.keys(headers).filter((name) => headers[name] !== null);

/** Descriptions often list an API's key as a parameter too, and what a model makes up for that must not replace the key. */
export const yieldsToSignIn = (name: string, template: unknown): boolean =>
  !/^authorization$/i.test(name) && /\{\{[\s&{]*args\./.test(String(template));

export function filledParts(handler: HttpHandler, api: Api | undefined, scope: TemplateScope): RequestParts {
  const values = eachValue(handler, (part) => fill(part, scope));
  const url = requestUrl(
    handler.url,
    api?.baseUrl,
    scope,
    handler.path && { ...handler, path: withKeys(handler, values) },
  );
  const ownHeaders = namesIn(values.headers).filter((name) => !yieldsToSignIn(name, handler.headers?.[name]));
  return { ...handler, ...values, url, ownHeaders: ownHeaders.map((name) => name.toLowerCase()) };
}

/** A value of the path that is absent is refused by its name, so the name is kept. */
const withKeys = (given: Values, filled: Values): Values["path"] =>
  Object.fromEntries(Object.keys(given.path ?? {}).map((name) => [name, own(filled.path, name)]));

/** The parts of a request that code makes, whose strings are plain text and not templates. */
export function plainParts(given: HttpRequest, api: Api | undefined, scope: TemplateScope): RequestParts {
  const values = eachValue(given, (part) => prune(part));
  const url = resolveUrl(
    given.url,
    baseUrl(api?.baseUrl, scope),
    given.path && { ...given, path: withKeys(given, values) },
  );
  const ownHeaders = namesIn(values.headers).map((name) => name.toLowerCase());
  return { ...given, ...values, method: given.method ?? "GET", url, ownHeaders };
}

export const keyInQuery = (api: Api | undefined): string[] =>
  api?.auth?.type === "apiKey" && api.auth.in === "query" ? [api.auth.name] : [];

/** The request before it is signed in. Nothing of the caller's own request is in it. */
export function buildRequest(parts: RequestParts, api: Api | undefined, scope: TemplateScope): UpstreamRequest {
  const [{ query, cookies, styles }, arrays] = [parts, parts.arrays ?? api?.arrays];
  const url = new URL(parts.url);
  const taken = styles?.query && [...url.searchParams.keys(), ...keyInQuery(api)];
  if (query) addQuery(url, encodeFields(query, { styles: styles?.query, arrays, taken }));

  const [body, type] = encodeBody(parts, arrays);
  const headers = new Headers({ accept: "application/json, */*;q=0.8", ...(type && { "content-type": type }) });
  for (const given of [fill(api?.headers, scope), parts.headers]) {
    for (const [name, value] of Object.entries(given ?? {})) {
      const style = own(styles?.headers, name);
      if (value !== null) setHeader(headers, name, style ? styledText(name, value, style, asItIs) : value);
    }
  }
  const jar = cookies && encodeFields(cookies, { styles: styles?.cookies }, "; ");
  if (jar) headers.set("cookie", [headers.get("cookie"), jar].filter(Boolean).join("; "));
  // Only the body knows its boundary.
  if (body instanceof FormData || body instanceof TypedForm) headers.delete("content-type");
  return { method: parts.method.toUpperCase(), url, headers, body };
}

import { isObject } from "../../definition/json";
import type { TemplateScope } from "../../definition/template";
import type { Api, HttpHandler } from "../../definition/types";
import { CallFailure } from "../../server/failure";
import { requestUrl } from "./url";
import { asText, encodePairs, fill, toPairs } from "./values";

export interface UpstreamRequest {
  method: string;
  url: URL;
  headers: Headers;
  body: string | FormData | undefined;
}

export function addQuery(url: URL, pairs: [string, string][]): void {
  url.search = [url.search.slice(1), encodePairs(pairs)].filter(Boolean).join("&");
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

function encodeBody(
  value: unknown,
  { bodyType = "json" }: RequestParts,
  arrays: Api["arrays"],
): [body: string | FormData, type?: string] {
  if (bodyType === "json") return [JSON.stringify(value), "application/json"];
  if (bodyType === "text") return [asText(value), "text/plain; charset=utf-8"];
  if (!isObject(value)) throw new CallFailure("invalid_arguments", `A ${bodyType} body must be an object.`);
  const pairs = toPairs(value, arrays);
  if (bodyType === "form") return [encodePairs(pairs), "application/x-www-form-urlencoded"];
  const form = new FormData();
  for (const [name, text] of pairs) form.append(name, text);
  return [form];
}

/** A request's own parts, with nothing left to fill in. */
export interface RequestParts extends Pick<HttpHandler, "method" | "bodyType" | "arrays" | "select" | "errorWhen"> {
  url: URL;
  query: unknown;
  headers: unknown;
  body: unknown;
}

export function filledParts(handler: HttpHandler, api: Api | undefined, scope: TemplateScope): RequestParts {
  const [query, headers, body] = [handler.query, handler.headers, handler.body].map((part) => fill(part, scope));
  return { ...handler, url: requestUrl(handler.url, api?.baseUrl, scope), query, headers, body };
}

/** The request before it is signed in. Nothing of the caller's own request is in it. */
export function buildRequest(parts: RequestParts, api: Api | undefined, scope: TemplateScope): UpstreamRequest {
  const arrays = parts.arrays ?? api?.arrays;
  const url = new URL(parts.url);
  addQuery(url, toPairs(parts.query ?? {}, arrays));

  const [body, type] = parts.body === undefined ? [] : encodeBody(parts.body, parts, arrays);
  const headers = new Headers({ accept: "application/json, */*;q=0.8", ...(type && { "content-type": type }) });
  for (const given of [fill(api?.headers, scope), parts.headers]) {
    for (const [name, value] of Object.entries(given ?? {})) {
      if (value !== null) setHeader(headers, name, value);
    }
  }
  // Only fetch knows the boundary.
  if (body instanceof FormData) headers.delete("content-type");
  return { method: parts.method.toUpperCase(), url, headers, body };
}

import { isObject, type JsonObject } from "../../definition/json";
import type { TemplateScope } from "../../definition/template";
import type { Api, HttpHandler } from "../../definition/types";
import { CallFailure } from "../failure";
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
  { bodyType = "json" }: HttpHandler,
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

/** The request that a handler describes, before it is signed in. Nothing of the caller's own request is in it. */
export function buildRequest(handler: HttpHandler, api: Api | undefined, scope: TemplateScope): UpstreamRequest {
  const arrays = handler.arrays ?? api?.arrays;
  const url = requestUrl(handler.url, api?.baseUrl, scope);
  addQuery(url, toPairs(fill(handler.query ?? {}, scope) as JsonObject, arrays));

  const content = fill(handler.body, scope);
  const [body, type] = content === undefined ? [] : encodeBody(content, handler, arrays);
  const headers = new Headers({ accept: "application/json, */*;q=0.8", ...(type && { "content-type": type }) });
  for (const given of [api?.headers, handler.headers]) {
    for (const [name, value] of Object.entries(fill(given ?? {}, scope) as JsonObject)) {
      if (value !== null) setHeader(headers, name, value);
    }
  }
  // Only fetch knows the boundary.
  if (body instanceof FormData) headers.delete("content-type");
  return { method: handler.method.toUpperCase(), url, headers, body };
}

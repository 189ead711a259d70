import jmespath from "jmespath";
import { type Issue, isObject, pointer } from "../../definition/json";
import type { HttpHandler } from "../../definition/types";

// The library exports this, and its published types leave it out.
const { compile } = jmespath as unknown as { compile(expression: string): unknown };

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

export function* headerFaults(headers: object | undefined, path: string): Generator<Issue> {
  for (const name of Object.keys(headers ?? {})) {
    if (!TOKEN.test(name)) yield { path: path + pointer(name), message: `"${name}" cannot be the name of a header.` };
  }
}

export function urlFault(url: string, mayBeRelative: boolean): string | undefined {
  const text = url.trim();
  if (/^(https?:\/\/|\{\{[\s&{]*env\.[^}]*\}+)[^/?#]*\{\{[\s&{]*args\./i.test(text))
    return "An argument cannot choose the host. Put a / before it.";
  if (mayBeRelative || /^(https?:\/\/.|\{\{[\s&{]*env\.)/i.test(text)) return undefined;
  return "A URL must start with https://, http:// or a variable such as {{env.BASE_URL}}.";
}

/** What is wrong with an `http` handler, apart from its templates. An expression is parsed here, and never run. */
export function* httpFaults(handler: HttpHandler): Generator<Issue> {
  const { api, method, url, body, bodyType } = handler;
  if (!/^(GET|HEAD|OPTIONS|POST|PUT|PATCH|DELETE)$/i.test(method))
    yield { path: "/method", message: `"${method}" is not an HTTP method.` };
  const message = urlFault(url, api !== undefined);
  if (message) yield { path: "/url", message };
  yield* headerFaults(handler.headers, "/headers");
  if (body !== undefined && /^(GET|HEAD)$/i.test(method))
    yield { path: "/body", message: `A ${method} request cannot have a body.` };
  const isFields = isObject(body) || /^\{\{[^{}]*\}\}$/.test(String(body));
  if (body !== undefined && (bodyType === "form" || bodyType === "multipart") && !isFields) {
    yield { path: "/body", message: `A ${bodyType} body must be an object.` };
  }
  for (const field of ["select", "errorWhen"] as const) {
    try {
      if (handler[field]) compile(handler[field]);
    } catch (error) {
      yield { path: `/${field}`, message: `This is not JMESPath: ${(error as Error).message}` };
    }
  }
}

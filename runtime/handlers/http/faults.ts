import jmespath from "jmespath";
import { HTTP_METHODS } from "../../definition/http-methods";
import { type Issue, isObject, pointer } from "../../definition/json";
import type { HttpHandler, WaitUntil } from "../../definition/types";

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

/** The expressions in single braces in the URL at which a job is asked about. */
export const jobValuesIn = (url: string): string[] =>
  Array.from(url.replace(/\{\{.*?\}\}+/g, "").matchAll(/\{([^{}]+)\}/g), ([, expression]) => expression as string);

function* waitFaults({ api, paging, waitUntil }: HttpHandler): Generator<Issue> {
  const { condition, url } = waitUntil as WaitUntil;
  if (!condition.trim())
    yield { path: "/waitUntil/condition", message: "Say when the job is done, as in state == 'done'." };
  if (paging) yield { path: "/waitUntil", message: "A handler can page or wait, but not both." };
  const message = url !== undefined && urlFault(url, api !== undefined);
  if (message) yield { path: "/waitUntil/url", message };
  if (jobValuesIn(/^https?:\/\/[^/?]*/i.exec(url ?? "")?.[0] ?? "").length > 0)
    yield { path: "/waitUntil/url", message: "The first answer cannot choose the host." };
}

/** What is wrong with an `http` handler, apart from its templates. An expression is parsed here, and never run. */
export function* httpFaults(handler: HttpHandler): Generator<Issue> {
  const { api, method, url, body, bodyType, paging, waitUntil } = handler;
  if (waitUntil) yield* waitFaults(handler);
  if (!HTTP_METHODS.includes(method.toUpperCase()))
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
  if (body !== undefined && bodyType === "file" && !isFields)
    yield { path: "/body", message: "A file body is one file input, as in {{args.file}}." };
  for (const name of Object.keys(handler.path ?? {}).filter((each) => !url.includes(`{${each}}`)))
    yield { path: pointer("path", name), message: `The URL has no {${name}} to put this in.` };
  const { next, more, items, total, query, in: place } = (paging ?? {}) as Record<string, string | undefined>;
  if (query === "") yield { path: "/paging/query", message: "Paging needs the key that chooses a page." };
  if (next === "") yield { path: "/paging/next", message: "Paging needs the place of the cursor in the answer." };
  if (place === "body" && !(isObject(body) && /^(json|form|undefined)$/.test(String(bodyType))))
    yield { path: "/paging/in", message: "Paging by a key in the body needs a JSON or form body with fields." };
  const expressions = {
    ...{ "/select": handler.select, "/errorWhen": handler.errorWhen },
    ...{ "/paging/next": next, "/paging/more": more, "/paging/items": items, "/paging/total": total },
    ...{ "/waitUntil/condition": waitUntil?.condition, "/waitUntil/progress": waitUntil?.progress },
  };
  const ofJob = jobValuesIn(waitUntil?.url ?? "").map((expression) => ["/waitUntil/url", expression] as const);
  for (const [path, expression] of [...Object.entries(expressions), ...ofJob])
    yield* expressionFaults(path, expression);
}

export function* expressionFaults(path: string, expression: string | undefined): Generator<Issue> {
  try {
    if (expression) compile(expression);
  } catch (error) {
    yield { path, message: `This is not JMESPath: ${(error as Error).message}` };
  }
}

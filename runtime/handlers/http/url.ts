import type { HttpRequest } from "../../definition/authoring";
import { own } from "../../definition/json";
import { compiled, type TemplateScope } from "../../definition/template";
import { CallFailure } from "../../server/failure";
import { styledText } from "./styles";
import { asText, encode } from "./values";

const ABSOLUTE = /^https?:\/\//i;

const badArgument = (message: string): CallFailure => new CallFailure("invalid_arguments", message);

const urlText = (value: unknown): string =>
  value === undefined ? "" : Array.isArray(value) ? value.map(asText).join(",") : asText(value);

export const queryValue = (value: unknown): string => encode(urlText(value));

function present(value: unknown, name: string): unknown {
  if (value === undefined || value === null) throw badArgument(`The URL needs ${name}, which has no value.`);
  return value;
}

export function pathSegment(value: unknown, name = "a value"): string {
  // A URL parser would resolve these, however they are encoded.
  if (/^\.{0,2}$/.test(urlText(present(value, name))))
    throw badArgument(`${name} is part of the URL's path, so it cannot be empty, "." or "..".`);
  return queryValue(value);
}

/** Encodes a value for the place in the URL at which `before` ends. */
function encodeAt(before: string, name: string, value: unknown): string {
  const isEnv = name.startsWith("env.");
  if (/[?#]/.test(before)) {
    if (!isEnv && /[?&][^=&]*$/.test(before))
      throw new CallFailure("build_error", `{{${name}}} would choose a query key, which an argument cannot do.`);
    return queryValue(value);
  }
  if (!/^https?:\/\/[^/]+\//i.test(before)) {
    if (!isEnv)
      throw new CallFailure(
        "build_error",
        `{{${name}}} would choose the host, which an argument cannot do. Put a / before it.`,
      );
    return queryValue(value).replaceAll("%3A", ":");
  }
  return pathSegment(value, name.replace(/^args\./, ""));
}

function renderUrl(template: string, scope: TemplateScope, base: string): string {
  return compiled(template.trim()).render(scope, (name, value, before) => {
    if (before === "" && name.startsWith("env.")) {
      if (value === undefined)
        throw new CallFailure("error", `${name.slice(4)} has no value, and the URL starts with it.`);
      return String(value);
    }
    return encodeAt(ABSOLUTE.test(before) ? before : base + before, name, value);
  });
}

const folderOf = (base: URL | undefined): string => (base ? `${base.origin}${base.pathname.replace(/\/*$/, "/")}` : "");

export function baseUrl(template: string | undefined, scope: TemplateScope): URL | undefined {
  return template === undefined ? undefined : new URL(absolute(renderUrl(template, scope, "")));
}

type PathValues = Pick<HttpRequest, "path" | "styles">;

/** Puts each value of `path` where the URL's path has its {name}. A value's own braces are encoded, so those are the author's. */
function withPathValues(text: string, { path = {}, styles }: PathValues): string {
  const [, origin = "", segments = "", rest = ""] = /^(https?:\/\/[^/?#]*)?([^?#]*)(.*)$/is.exec(text) ?? [];
  const filled = segments.split("/").map((segment) => {
    let last: string | undefined;
    const written = segment.replace(/\{([^{}]+)\}/g, (all, name) => {
      if (!Object.hasOwn(path, name)) return all;
      last = name;
      return styledText(name, present(path[name], name), own(styles?.path, name) ?? "simple", encode);
    });
    if (last !== undefined) pathSegment(written, last);
    return written;
  });
  return origin + filled.join("/") + rest;
}

/** `given` is absolute, or lies below the base URL, whose own query it keeps. */
export function resolveUrl(given: string, base: URL | undefined, values?: PathValues): URL {
  if (base && given === "") return base;
  const text = values ? withPathValues(given, values) : given;
  const url = new URL(absolute(ABSOLUTE.test(text) || !base ? text : folderOf(base) + text.replace(/^\/+/, "")));
  if (base?.search && url.origin === base.origin)
    url.search = [base.search.slice(1), url.search.slice(1)].filter(Boolean).join("&");
  return url;
}

/** The URL of a request. No argument can add a path segment or a query key to it, or choose its host. */
export function requestUrl(
  template: string,
  baseTemplate: string | undefined,
  scope: TemplateScope,
  values?: PathValues,
): URL {
  const base = baseUrl(baseTemplate, scope);
  // An argument's : and / are encoded, so only the author or a variable can have made it absolute.
  return resolveUrl(renderUrl(template, scope, folderOf(base)), base, values);
}

function absolute(text: string): string {
  if (ABSOLUTE.test(text) && URL.canParse(text)) return text;
  throw new CallFailure(
    "error",
    `"${text}" is not a URL. It must start with http:// or https://, or belong to an API with a base URL.`,
  );
}

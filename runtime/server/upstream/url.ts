import { compiled, type TemplateScope } from "../../definition/template";
import { CallFailure } from "../failure";
import { asText, encode } from "./values";

const ABSOLUTE = /^https?:\/\//i;

const badArgument = (message: string): CallFailure => new CallFailure("invalid_arguments", message);

/** Encodes a value for the place in the URL at which `before` ends. */
function encodeAt(before: string, name: string, value: unknown): string {
  const text = value === undefined ? "" : Array.isArray(value) ? value.map(asText).join(",") : asText(value);
  const isEnv = name.startsWith("env.");
  if (/[?#]/.test(before)) {
    if (!isEnv && /[?&][^=&]*$/.test(before))
      throw new CallFailure("build_error", `{{${name}}} would choose a query key, which an argument cannot do.`);
    return encode(text);
  }
  if (!/^https?:\/\/[^/]+\//i.test(before)) {
    if (!isEnv)
      throw new CallFailure(
        "build_error",
        `{{${name}}} would choose the host, which an argument cannot do. Put a / before it.`,
      );
    return encode(text).replaceAll("%3A", ":");
  }
  if (value === undefined || value === null)
    throw badArgument(`The URL needs ${name.replace(/^args\./, "")}, which has no value.`);
  // A URL parser would resolve these, however they are encoded.
  if (/^\.{0,2}$/.test(text))
    throw badArgument(`${name.replace(/^args\./, "")} is part of the URL's path, so it cannot be empty, "." or "..".`);
  return encode(text);
}

function renderUrl(template: string, scope: TemplateScope, base: string): string {
  const rendered = compiled(template).render(scope, (name, value, before) => {
    if (before === "" && name.startsWith("env.")) {
      if (value === undefined)
        throw new CallFailure("error", `${name.slice(4)} has no value, and the URL starts with it.`);
      return String(value);
    }
    return encodeAt(ABSOLUTE.test(before) ? before : base + before, name, value);
  });
  // An argument's : and / are encoded, so only the author or a variable can have made it absolute.
  return ABSOLUTE.test(rendered) ? rendered : base + (base ? rendered.replace(/^\/+/, "") : rendered);
}

/** The URL of a request. No argument can add a path segment or a query key to it, or choose its host. */
export function requestUrl(template: string, baseTemplate: string | undefined, scope: TemplateScope): URL {
  const base = baseTemplate === undefined ? undefined : new URL(absolute(renderUrl(baseTemplate.trim(), scope, "")));
  const relative = template.trim();
  if (base && relative === "") return base;
  const url = new URL(
    absolute(renderUrl(relative, scope, base ? `${base.origin}${base.pathname.replace(/\/*$/, "/")}` : "")),
  );
  if (base?.search && url.origin === base.origin)
    url.search = [base.search.slice(1), url.search.slice(1)].filter(Boolean).join("&");
  return url;
}

function absolute(text: string): string {
  if (ABSOLUTE.test(text) && URL.canParse(text)) return text;
  throw new CallFailure(
    "error",
    `"${text}" is not a URL. It must start with http:// or https://, or belong to an API with a base URL.`,
  );
}

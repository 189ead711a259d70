import { parseAllowedHost } from "@/runtime/definition/hosts";
import type { JsonObject } from "@/runtime/definition/json";
import type { Auth } from "@/runtime/definition/types";
import { listOf, objectOf, resolve, textOf } from "./document";
import { literal, type Operation } from "./operation";

/** The host of an absolute web address, if it can be an allowed host. */
export function hostOf(url: string): string | undefined {
  const host = /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url).host : "";
  return parseAllowedHost(host) ? host : undefined;
}

/** The first server, with its variables' defaults filled in. Without `base`, undefined if it is relative or there is none. */
export function serverUrl(servers: unknown, base?: string): string | undefined {
  const { url, variables } = objectOf(listOf(servers)[0]);
  const filled = textOf(url).replace(/\{([^{}]*)\}/g, (all, name) =>
    String(objectOf(objectOf(variables)[name]).default ?? all),
  );
  const whole = base && URL.canParse(filled, base) ? new URL(filled || "/", base).href : filled;
  return hostOf(whole) && !filled.includes("{") ? whole.replace(/\/+$/, "") : undefined;
}

function authOf(
  { type, scheme, name, in: place, flows }: JsonObject,
  scopes: string[],
  baseUrl: string | undefined,
): Auth | undefined {
  const tokenUrl = textOf(objectOf(objectOf(flows).clientCredentials).tokenUrl);
  if (type === "oauth2" && tokenUrl) {
    const whole = URL.canParse(tokenUrl, baseUrl) ? new URL(tokenUrl, baseUrl && `${baseUrl}/`).href : tokenUrl;
    const url = hostOf(whole) ? literal(whole) : `{{env.BASE_URL}}/${literal(tokenUrl.replace(/^\//, ""))}`;
    return {
      type: "clientCredentials",
      tokenUrl: url,
      clientId: "{{env.CLIENT_ID}}",
      clientSecret: "{{env.CLIENT_SECRET}}",
      scope: literal(scopes.join(" ")) || undefined,
    };
  }
  if (type === "oauth2" || type === "openIdConnect" || /^bearer$/i.test(String(scheme)))
    return { type: "bearer", token: "{{env.API_TOKEN}}" };
  if (/^basic$/i.test(String(scheme)))
    return { type: "basic", username: "{{env.API_USERNAME}}", password: "{{env.API_PASSWORD}}" };
  if (type !== "apiKey" || (place !== "header" && place !== "query")) return undefined;
  return { type: "apiKey", name: textOf(name), in: place, value: "{{env.API_KEY}}" };
}

/** An API has one sign-in, so this takes the scheme that most operations accept, and a token over a password. */
export function chooseAuth(
  document: JsonObject,
  operations: Operation[],
  baseUrl: string | undefined,
  warn: (message: string) => void,
): Auth | undefined {
  const uses = operations.flatMap(({ fields }) =>
    listOf(fields.security ?? document.security).flatMap((each) => Object.entries(objectOf(each))),
  );
  const schemes = Object.entries(objectOf(objectOf(document.components).securitySchemes)).map(([name, scheme]) => {
    const own = uses.filter(([used]) => used === name);
    const scopes = [...new Set(own.flatMap(([, listed]) => listOf(listed).map(String)))];
    return { name, count: own.length, auth: authOf(resolve(document, scheme, warn), scopes, baseUrl) };
  });
  const rank = ({ auth, count }: (typeof schemes)[number]): number =>
    auth ? count * 2 + (auth.type === "basic" ? 0 : 1) : -1;
  const [best, ...others] = schemes.sort((a, b) => rank(b) - rank(a));
  const unused = (best?.auth ? others : schemes).filter(({ count }) => count > 0).map(({ name }) => name);
  if (unused.length > 0)
    warn(`Sign-in by ${unused.join(" or ")} was left out${best?.auth ? `, and ${best.name} is used` : ""}.`);
  return best?.auth;
}

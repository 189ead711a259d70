import { hostObstacle, type NetworkSettings } from "@/lib/base/network-policy";
import { dialectOf, parseDatabaseUrl } from "@/runtime/definition/database-url";
import { isOwnEndpoint, parseAllowedHost } from "@/runtime/definition/hosts";
import { type Issue, own, pointer } from "@/runtime/definition/json";
import { type Definition, servedItems } from "@/runtime/definition/types";

/** The allowed hosts that a sandbox would not get. */
export function blockedHosts(
  { allowedHosts = [] }: Definition,
  settings: NetworkSettings,
  studioPort: number,
): Issue[] {
  return allowedHosts.flatMap((entry, index) => {
    const { hostname = "", ports = [] } = parseAllowedHost(entry) ?? {};
    const isStudio =
      ports.length === 1 && ports[0] === studioPort && /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
    const message = isStudio
      ? `${entry} is the studio's own port, which is always refused.`
      : hostObstacle(entry, settings);
    return message ? [{ path: pointer("allowedHosts", index), message }] : [];
  });
}

/** Where a URL leads, unless that is unclear before a call. */
function addressOf(text: string): { hostname: string; port: number } | undefined {
  try {
    if (dialectOf(text)) return parseDatabaseUrl(text);
    const { hostname, port, protocol } = new URL(/^\s*https?:\/\/[^/?#{]+(?=[/?#]|\s*$)/i.exec(text)?.[0] ?? "");
    return { hostname, port: Number(port) || (protocol === "https:" ? 443 : 80) };
  } catch {
    return undefined;
  }
}

/** The hosts that handlers without code would call, and that are not allowed. One that a variable holds is named by that. */
export function unlistedHosts(definition: Definition, env: Record<string, string>, ownOrigins: string[]): Issue[] {
  const filled = (url: string): string =>
    url.replace(/\{\{\s*env\.(\w+)\s*\}\}/g, (all, name) => own(env, name) ?? all);
  const allowed = (definition.allowedHosts ?? []).flatMap((entry) => parseAllowedHost(entry) ?? []);
  const urls = servedItems(definition).flatMap(({ item: { handler } }) => {
    if (handler.type === "sql") return [`{{env.${handler.connection}}}`];
    if (handler.type !== "http" && handler.type !== "mcp") return [];
    const { baseUrl = "", auth } = own(definition.apis, handler.api ?? "") ?? {};
    if (handler.type === "mcp" && isOwnEndpoint(filled(baseUrl), ownOrigins)) return [];
    const isRelative = handler.type === "mcp" || (baseUrl && !/^\s*(https?:\/\/|\{\{\s*env\.)/i.test(handler.url));
    const url = isRelative ? baseUrl : handler.url;
    return auth?.type === "clientCredentials" ? [url, auth.tokenUrl] : [url];
  });
  const messages = urls.flatMap((url) => {
    const address = addressOf(filled(url));
    if (!address) return [];
    const { hostname, port } = address;
    const isAllowed = allowed.some(
      (each) =>
        each.ports.includes(port) &&
        (each.hostname === hostname || (each.wildcard && hostname.endsWith(`.${each.hostname}`))),
    );
    const variable = /^\s*(?:\w+:\/\/)?[^/]*?\{\{\s*env\.(\w+)/.exec(url)?.[1];
    const subject = variable
      ? `The host in ${variable}`
      : port === 80 || port === 443
        ? hostname
        : `${hostname}:${port}`;
    return isAllowed ? [] : [`${subject} is not among the allowed hosts, so calls to it are blocked.`];
  });
  return [...new Set(messages)].map((message) => ({ path: "/allowedHosts", message }));
}

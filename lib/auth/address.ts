import type { IncomingMessage } from "node:http";
import proxyAddr from "proxy-addr";
import type { Config } from "@/lib/base/config";

// Set by the server on each request that it hands to Next, over whatever the client sent.
export const CLIENT_IP_HEADER = "x-mortise-client-ip";
export const PATH_HEADER = "x-mortise-path";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** The studio's own address, and the checks that keep other sites' pages from using a visitor's browser against it. */
export class Address {
  readonly url: string;
  /** Origins whose pages are the studio's own. */
  readonly origins: string[];
  /** Those, and the ones by which this machine reaches its port. */
  readonly allOrigins: string[];
  readonly #hosts: Set<string>;
  readonly #trustsProxy: Config["trustsProxy"];

  constructor(url: string, port: number, trustsProxy: Config["trustsProxy"]) {
    const { protocol, hostname, host, port: publicPort } = new URL(url);
    const aliases = LOOPBACK.includes(hostname)
      ? LOOPBACK.map((name) => new URL(`${protocol}//${name}:${publicPort}`))
      : [];
    this.url = url;
    this.origins = [...new Set([url, ...aliases.map(({ origin }) => origin)])];
    this.allOrigins = [
      ...new Set([...this.origins, ...LOOPBACK.map((name) => new URL(`http://${name}:${port}`).origin)]),
    ];
    this.#hosts = new Set([
      host,
      `${hostname}:${publicPort || (protocol === "https:" ? 443 : 80)}`,
      ...aliases.map((alias) => alias.host),
      // A proxy on this machine may pass on the address that it dialled.
      ...LOOPBACK.map((name) => `${name}:${port}`),
    ]);
    this.#trustsProxy = trustsProxy;
  }

  /** With `host`, under that spelling of the address if it is one, since a client compares it with the URL that it was given. */
  endpoint(serverName: string, host?: string | null): string {
    return `${this.origins.find((origin) => new URL(origin).host === host) ?? this.url}/mcp/${serverName}`;
  }

  /** The name of the server whose live endpoint this is. */
  serverAt(url: string): string | undefined {
    const [, origin = "", name] = /^(.*)\/mcp\/([a-z0-9-]+)$/.exec(url) ?? [];
    return this.origins.includes(origin) ? name : undefined;
  }

  /** Stops DNS rebinding, in which another site's name is pointed at this machine. */
  hostFault(host: string | undefined): string | undefined {
    if (host !== undefined && this.#hosts.has(host.toLowerCase())) return undefined;
    return `Mortise does not answer to the host "${host ?? ""}". To use that address, set MORTISE_URL to it.`;
  }

  /** A browser says where a request came from. Other clients say nothing, and have no one's cookies to misuse. */
  originFault(origin: string | null | undefined, fetchSite: string | null | undefined): string | undefined {
    if (origin) return this.origins.includes(origin) ? undefined : `Requests from ${origin} are not allowed.`;
    return fetchSite === "cross-site" || fetchSite === "same-site"
      ? "Requests from other sites are not allowed."
      : undefined;
  }

  clientIp(request: IncomingMessage): string {
    return proxyAddr(request, this.#trustsProxy) ?? "unknown";
  }
}

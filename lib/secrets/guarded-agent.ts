import { lookup } from "node:dns/promises";
import { readFileSync } from "node:fs";
import type { LookupFunction } from "node:net";
import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { Agent, buildConnector } from "undici";
import { addressReach, unbracketed } from "@/lib/base/network-policy";
import { covers, type OwnServices, ownListeners } from "@/lib/sandbox/surroundings";
import { parseAllowedHost } from "@/runtime/definition/hosts";
import { limits } from "@/runtime/definition/limits";

export const portOf = ({ port, protocol }: { port: string; protocol: string }): number =>
  Number(port) || (protocol === "https:" ? 443 : 80);

/** The runtime reads these words as Deno's own refusal, and explains it in the same way. */
export class BlockedHost extends Error {
  constructor(hostname: string, port: number) {
    super(`Requires net access to "${hostname}:${port}"`);
  }
}

/** Whether one of these entries of `allowedHosts` covers the URL. */
export function isAmong(entries: string[], url: URL): boolean {
  return entries.some((entry) => {
    const { hostname, wildcard, ports = [] } = parseAllowedHost(entry) ?? {};
    return (
      ports.includes(portOf(url)) && (url.hostname === hostname || (wildcard && url.hostname.endsWith(`.${hostname}`)))
    );
  });
}

let authorities: SecureContext | undefined;

/** The studio trusts the private authorities that sandboxes do. */
function trusted(): SecureContext | undefined {
  const { DENO_CERT } = process.env;
  if (DENO_CERT) authorities ??= createSecureContext({ ca: [...rootCertificates, readFileSync(DENO_CERT)] });
  return authorities;
}

/** Connects only where a sandbox could, and only to the addresses that it checked, so that a name cannot move in between. */
export function guardedAgent(own: OwnServices, mayBePrivate: boolean, maxResponseSize?: number): Agent {
  const connector = async (target: buildConnector.Options): Promise<buildConnector.connector> => {
    const [addresses, listeners] = await Promise.all([
      lookup(unbracketed(target.hostname), { all: true }),
      ownListeners(own),
    ]);
    const port = portOf(target);
    const isRefused = ({ address }: { address: string }): boolean =>
      addressReach(address) === "never" ||
      (addressReach(address) === "private" && !mayBePrivate) ||
      listeners.some((listener) => listener.port === port && covers(listener, address));
    if (addresses.some(isRefused)) throw new BlockedHost(target.hostname, port);
    const pinned: LookupFunction = (_name, _options, callback) => callback(null, addresses);
    return buildConnector({ lookup: pinned, autoSelectFamily: true, secureContext: trusted(), allowH2: false });
  };
  return new Agent({
    connect: (target, callback) =>
      void connector(target)
        .then((connect) => connect(target, callback))
        .catch((error) => callback(error, null)),
    headersTimeout: limits.maxTimeoutMs,
    bodyTimeout: limits.maxTimeoutMs,
    maxResponseSize,
  });
}

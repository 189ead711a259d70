import ipaddr from "ipaddr.js";
import { getDomain } from "tldts";
import { parseAllowedHost } from "@/runtime/definition/hosts";

export interface NetworkSettings {
  privateNetwork: boolean;
  approvedHosts: string[];
}

/** A port, and every address at which it may answer. An IPv4 address may be a range. */
export interface Listener {
  addresses: string[];
  port: number;
}

export interface Surroundings {
  /** The studio and its database. */
  ownListeners: Listener[];
  /** The IPv6 addresses that the allowed names have now. Deno's flags take no IPv6 range, only single addresses. */
  resolved: string[];
}

/** Values for Deno's --allow-net and --deny-net. A denial wins, and is checked after DNS and after each redirect. */
export interface NetworkPolicy {
  allow: string[];
  deny: string[];
}

const PRIVATE_RANGES = [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "172.16.0.0/12", "192.0.0.0/24"],
  ...["192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3"],
];
const LINK_LOCAL = "169.254.0.0/16";
/** Cloud metadata services that are not link-local. */
const METADATA = ["100.100.100.200", "fd00:ec2::254"];

export type Reach = "public" | "private" | "never";

export const unbracketed = (host: string): string => host.replace(/^\[|\]$/g, "");
const flagged = (address: string): string => (address.includes(":") ? `[${address}]` : address);

export function addressReach(address: string): Reach {
  const written = ipaddr.parse(address);
  // An IPv4 address in IPv6 spelling would slip past the IPv4 ranges, and nobody needs to write one.
  if (written.range() === "ipv4Mapped" || written.range() === "linkLocal") return "never";
  if (METADATA.includes(written.toString())) return "never";
  if (written.range() === "rfc6052")
    return addressReach(ipaddr.fromByteArray(written.toByteArray().slice(12)).toString());
  return written.range() === "unicast" ? "public" : "private";
}

export function nameReach(hostname: string): Reach {
  if (ipaddr.isValid(unbracketed(hostname))) return addressReach(unbracketed(hostname));
  return /(^|\.)localhost$/.test(hostname) ? "private" : "public";
}

export function coversPublicSuffix(entry: string): boolean {
  const host = parseAllowedHost(entry);
  return Boolean(host?.wildcard && getDomain(host.hostname, { allowPrivateDomains: true }) === null);
}

/** Why an entry of `allowedHosts` is not granted, as far as its spelling tells. */
export function hostObstacle(entry: string, { privateNetwork, approvedHosts }: NetworkSettings): string | undefined {
  const host = parseAllowedHost(entry);
  if (!host || coversPublicSuffix(entry)) return `${entry} cannot be allowed. Name the host itself.`;
  const reach = nameReach(host.hostname);
  if (reach === "never") return `${entry} is a link-local, metadata or IPv4-mapped address, which is never reached.`;
  if (privateNetwork) {
    return approvedHosts.includes(entry) ? undefined : `${entry} is blocked until an admin approves it in Settings.`;
  }
  return reach === "private"
    ? `${entry} is private, so it is blocked until an admin turns on the private network.`
    : undefined;
}

export function grantedHosts(allowedHosts: string[], settings: NetworkSettings): string[] {
  return allowedHosts.filter((entry) => hostObstacle(entry, settings) === undefined);
}

export function networkPolicy(allowedHosts: string[], settings: NetworkSettings, around: Surroundings): NetworkPolicy {
  // Always with a port: a host without one would allow them all.
  const allow = grantedHosts(allowedHosts, settings).flatMap((entry) => {
    const host = parseAllowedHost(entry);
    return host?.ports.map((port) => `${host.wildcard ? "*." : ""}${host.hostname}:${port}`) ?? [];
  });
  const refused = (address: string): boolean =>
    addressReach(address) === "never" || (addressReach(address) === "private" && !settings.privateNetwork);
  const deny = [
    LINK_LOCAL,
    ...(settings.privateNetwork ? [] : PRIVATE_RANGES),
    ...[...METADATA, "::1", "::", ...around.resolved].filter(refused).map(flagged),
    ...around.ownListeners.flatMap(({ addresses, port }) => addresses.map((address) => `${flagged(address)}:${port}`)),
  ];
  return { allow: [...new Set(allow)], deny: [...new Set(deny)] };
}

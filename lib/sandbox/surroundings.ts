import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { setTimeout } from "node:timers/promises";
import type { Dispatcher } from "undici";
import { type Listener, type Surroundings, unbracketed } from "@/lib/base/network-policy";
import { parseAllowedHost } from "@/runtime/definition/hosts";

/** What no sandbox may reach, whatever an admin approves. */
export interface OwnServices {
  studioPort: number;
  database?: { host: string; port: number };
  /** The one way in, which leads only to live endpoints and uses no port. */
  gateway?: { origins: string[]; dispatcher(): Dispatcher };
}

const LOOKUP_MS = 2_000;

async function ipv6Addresses(entry: string): Promise<string[]> {
  const hostname = parseAllowedHost(entry)?.hostname;
  if (!hostname || hostname.startsWith("[") || isIP(hostname)) return [];
  // A name with no answer must not keep the server's other hosts, or its start, waiting.
  const answers = await Promise.race([
    lookup(hostname, { all: true, family: 6 }).catch(() => []),
    setTimeout(LOOKUP_MS, [], { ref: false }),
  ]);
  return answers.map(({ address }) => address.replace(/%.*/, ""));
}

function thisMachine(): string[] {
  const interfaces = Object.values(networkInterfaces()).flatMap((each) => each?.map(({ address }) => address) ?? []);
  return ["127.0.0.0/8", "0.0.0.0/8", "::1", "::", ...interfaces];
}

export function covers({ addresses }: Pick<Listener, "addresses">, address: string): boolean {
  return addresses.includes(/^(127|0)\./.test(address) ? "127.0.0.0/8" : address);
}

/** Looked up each time, since a database's name may move. If it cannot be, nothing starts. */
export async function ownListeners({ studioPort, database }: OwnServices): Promise<Listener[]> {
  const studio = { addresses: thisMachine(), port: studioPort };
  if (!database) return [studio];
  const { host, port } = database;
  // One that is reached by a Unix socket usually listens on its port as well.
  const found = host.startsWith("/") ? [{ address: "::1" }] : await lookup(unbracketed(host), { all: true });
  const addresses = found.flatMap(({ address }) => (covers(studio, address) ? studio.addresses : [address]));
  return [studio, { addresses, port }];
}

export async function surroundings(hosts: string[], own: OwnServices): Promise<Surroundings> {
  return {
    ownListeners: await ownListeners(hosts.length > 0 ? own : { studioPort: own.studioPort }),
    resolved: (await Promise.all(hosts.map(ipv6Addresses))).flat(),
  };
}

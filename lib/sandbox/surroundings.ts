import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { setTimeout } from "node:timers/promises";
import { parseAllowedHost } from "@/runtime/definition/hosts";
import type { Surroundings } from "./network-policy";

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

export function ownAddresses(): string[] {
  return Object.values(networkInterfaces()).flatMap((addresses) => addresses?.map(({ address }) => address) ?? []);
}

export async function surroundings(hosts: string[], studioPort: number): Promise<Surroundings> {
  return {
    studioPort,
    ownAddresses: ownAddresses(),
    resolved: (await Promise.all(hosts.map(ipv6Addresses))).flat(),
  };
}

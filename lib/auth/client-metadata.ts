import { lookup } from "node:dns";
import type { LookupFunction } from "node:net";
import type { ClientMetadataResourceFetch } from "@better-auth/oauth-provider";
import { parse } from "tldts";
import { EnvHttpProxyAgent, fetch } from "undici";
import { log } from "@/lib/base/log";
import { addressReach } from "@/lib/base/network-policy";

const publicLookup: LookupFunction = (name, _options, callback) =>
  lookup(name, { all: true }, (error, addresses = []) => {
    const isPublic = addresses.every(({ address }) => addressReach(address) === "public");
    callback(error ?? (isPublic ? null : new Error(`${name} is not a public address.`)), addresses);
  });

/**
 * Fetches the document of a client that names itself by a URL, which a stranger may have chosen. A direct connection goes
 * only to public addresses. A proxy looks up names itself, so all that can be asked there is that the name is a public one.
 */
export function clientMetadataFetcher(): ClientMetadataResourceFetch {
  const dispatcher = new EnvHttpProxyAgent({ connect: { lookup: publicLookup, autoSelectFamily: true } });
  return async (input, init) => {
    const { url, headers } = new Request(input, init);
    try {
      if (!url.startsWith("https://") || !parse(url).isIcann) throw new Error("It is not a public HTTPS address.");
      const answer = await fetch(url, { dispatcher, headers: [...headers], signal: init?.signal, redirect: "manual" });
      return answer as unknown as Response;
    } catch (error) {
      const { message } = ((error as Error).cause ?? error) as Error;
      log.warn({ url, reason: message }, "An OAuth client's metadata could not be fetched");
      throw error;
    }
  };
}

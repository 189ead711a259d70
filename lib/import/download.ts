import { lookup } from "node:dns/promises";
import type { LookupFunction } from "node:net";
import { Agent, fetch } from "undici";
import { isStudioError, StudioError } from "@/lib/base/errors";
import { addressReach, type Listener, unbracketed } from "@/lib/base/network-policy";
import { covers } from "@/lib/sandbox/surroundings";
import { limits, mebibytes } from "@/runtime/definition/limits";
import { readSome } from "@/runtime/handlers/http/answer";

export interface DownloadRules {
  /** The entries of `allowedHosts` that may be private. */
  approvedHosts: string[];
  ownListeners: Listener[];
}

const MOST_MS = 30_000;
const MOST_REDIRECTS = 5;

/** Why a sandbox could not reach this address either. */
export function addressFault(
  url: URL,
  address: string,
  { approvedHosts, ownListeners }: DownloadRules,
): StudioError | undefined {
  const port = Number(url.port) || (url.protocol === "https:" ? 443 : 80);
  if (addressReach(address) === "never" || ownListeners.some((own) => own.port === port && covers(own, address)))
    return new StudioError(
      "forbidden",
      `${url.host} is the studio itself, its database, or a link-local or metadata address, and is never reached.`,
    );
  if (
    addressReach(address) === "public" ||
    approvedHosts.some((host) => host === url.host || host === `${url.hostname}:${port}`)
  )
    return undefined;
  return new StudioError(
    "needs_approval",
    `${url.host} is on this machine or a private network, so an admin must approve it.`,
  );
}

/** Connects only to the addresses that were checked, so that a name cannot move in between. */
async function checkedAgent(url: URL, rules: DownloadRules): Promise<Agent> {
  const addresses = await lookup(unbracketed(url.hostname), { all: true });
  const fault = addresses.map(({ address }) => addressFault(url, address, rules)).find(Boolean);
  if (fault) throw fault;
  const pinned: LookupFunction = (_name, _options, callback) => callback(null, addresses);
  return new Agent({ connect: { lookup: pinned, autoSelectFamily: true } });
}

export function webUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new StudioError("invalid", "Give an address that starts with https:// or http://, and has no password in it.");
}

async function follow(
  url: URL,
  rules: DownloadRules,
  signal: AbortSignal,
  hops: number,
): Promise<{ bytes: Buffer; url: URL }> {
  const dispatcher = await checkedAgent(url, rules);
  try {
    const response = await fetch(url, { dispatcher, signal, redirect: "manual" });
    const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
    if (location && hops < MOST_REDIRECTS) return await follow(webUrl(location, url), rules, signal, hops + 1);
    if (!response.ok)
      throw new StudioError(
        "cannot_connect",
        `${url.host} answered ${location ? "with too many redirects" : response.status}.`,
      );
    const { bytes, cut } = await readSome(response.body as ReadableStream<Uint8Array> | null, limits.definitionBytes);
    if (cut)
      throw new StudioError("too_large", `The file is larger than the limit of ${mebibytes(limits.definitionBytes)}.`);
    return { bytes, url };
  } finally {
    void dispatcher.destroy();
  }
}

/** Fetches a file under a sandbox's rule on private addresses, after DNS and after each redirect. `url` is where it ended. */
export async function download(url: URL, rules: DownloadRules): Promise<{ bytes: Buffer; url: URL }> {
  const signal = AbortSignal.timeout(MOST_MS);
  return follow(url, rules, signal, 0).catch((error: Error) => {
    if (isStudioError(error)) throw error;
    const { code, message } = (error.cause ?? error) as NodeJS.ErrnoException;
    throw new StudioError(
      "cannot_connect",
      `${url.host} cannot be fetched: ${signal.aborted ? `it took over ${MOST_MS / 1000} s` : (code ?? message)}.`,
    );
  });
}

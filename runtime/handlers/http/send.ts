import { setTimeout as sleep } from "node:timers/promises";
import { isSafeMethod } from "../../definition/http-methods";
import { isFetchOurs } from "../../outbound/outbound";
import { SHARES_BODY } from "../../outbound/shared-bodies";
import { timeLeft } from "../../server/deadline";
import type { UpstreamRequest } from "./request";

const MOST_REDIRECTS = 5;
const MOST_RETRIES = 3;

/** Any header of the author's may be a secret, so another origin gets only these. */
const HARMLESS = ["accept", "accept-language", "content-type", "user-agent"];

function redirected(request: UpstreamRequest, status: number, location: string): UpstreamRequest {
  const url = new URL(location, request.url);
  if (!/^https?:$/.test(url.protocol))
    throw new Error(`The API redirected to a ${url.protocol} address, which is not followed.`);
  const toGet = status === 303 ? request.method !== "HEAD" : status <= 302 && request.method === "POST";
  const sameOrigin = url.origin === request.url.origin;
  const kept = [...request.headers].filter(
    ([name]) => (sameOrigin || HARMLESS.includes(name)) && !(toGet && name === "content-type"),
  );
  return {
    url,
    headers: new Headers(kept),
    method: toGet ? "GET" : request.method,
    body: toGet ? undefined : request.body,
  };
}

/** Redirects are followed by hand, because fetch would carry every header but Authorization to another host. */
async function follow(first: UpstreamRequest, signal: AbortSignal): Promise<Response> {
  let request = first;
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const { url, ...init } = request;
    const options = { ...init, signal, redirect: "manual", [SHARES_BODY]: isFetchOurs() } as const;
    const response = await fetch(url, options);
    const location = response.headers.get("location");
    if (![301, 302, 303, 307, 308].includes(response.status) || location === null) return response;
    void response.body?.cancel().catch(() => {});
    request = redirected(request, response.status, location);
  }
  throw new Error(`The API redirected more than ${MOST_REDIRECTS} times.`);
}

/** How long the API asks its caller to wait, if it does. */
export function askedWaitMs({ headers }: Response): number | undefined {
  const given = headers.get("retry-after") ?? "";
  const asked = /^\d+(\.\d+)?$/.test(given) ? Number(given) * 1000 : Date.parse(given) - Date.now();
  return Number.isNaN(asked) ? undefined : Math.max(0, asked);
}

const waitMs = (response: Response, retries: number): number => askedWaitMs(response) ?? 250 * 2 ** retries;

/** A safe method is tried again on 429 and 503, if the wait that the API asks for fits in the call's time. */
export async function send(request: UpstreamRequest, signal: AbortSignal): Promise<Response> {
  for (let retries = 0; ; retries++) {
    const response = await follow(request, signal);
    const retriable = (response.status === 429 || response.status === 503) && isSafeMethod(request.method);
    if (!retriable || retries === MOST_RETRIES || waitMs(response, retries) + 100 > timeLeft(signal)) return response;
    void response.body?.cancel().catch(() => {});
    await sleep(waitMs(response, retries), undefined, { signal });
  }
}

import { Buffer } from "node:buffer";
import { isOwnEndpoint } from "../../definition/hosts";
import { limits, mebibytes } from "../../definition/limits";
import { lockedIn } from "../../definition/locks";
import { readSome } from "../../handlers/http/answer";
import { currentCall } from "../../server/call-scope";
import type { Relay } from "./relay";

const MOST_REDIRECTS = 20;
const MOST_HEAD_CHARACTERS = 64 * 1024;
const REDIRECTS = [301, 302, 303, 307, 308];

const hasStandIn = (text: string): boolean =>
  lockedIn(/^basic /i.test(text) ? `${text} ${Buffer.from(text.slice(6), "base64")}` : text) !== undefined;

function refuseInBody(body: unknown): void {
  const texts = body instanceof FormData ? [...body.values()] : [body instanceof URLSearchParams ? String(body) : body];
  const name = texts.map((text) => typeof text === "string" && lockedIn(text)).find(Boolean);
  if (name) throw new TypeError(`${name} is locked, so it cannot go in a request's body.`);
}

/** A request as `fetch` would send it on after a redirect. Another origin gets no locked header. */
function redirected(request: Request, body: Buffer | undefined, status: number, location: string): [URL, RequestInit] {
  const url = new URL(location, request.url);
  const toGet = status === 303 ? request.method !== "HEAD" : status <= 302 && request.method === "POST";
  const isElsewhere = url.origin !== new URL(request.url).origin;
  const headers = [...request.headers].filter(
    ([name, value]) =>
      !(toGet && name.startsWith("content-")) &&
      !(isElsewhere && (/^(authorization|cookie)$/.test(name) || hasStandIn(value))),
  );
  return [url, { headers, method: toGet ? "GET" : request.method, body: toGet ? undefined : (body as BodyInit) }];
}

/** A `fetch` that hands the studio each request which has a stand-in or is for another of its servers, and sends all others itself. */
export function lockedFetch(
  relay: Relay,
  network: typeof fetch,
  hasLocks = false,
  ownOrigins: string[] = [],
): typeof fetch {
  const send = async (input: RequestInfo | URL, init: RequestInit | undefined, hops: number): Promise<Response> => {
    if (hasLocks) refuseInBody(init?.body);
    const given = input instanceof Request ? input : undefined;
    const texts = [given?.url ?? String(input), ...new Headers(init?.headers ?? given?.headers).values()];
    if (!(hasLocks && texts.some(hasStandIn)) && !isOwnEndpoint(texts[0] as string, ownOrigins))
      return network(input, init);
    if (texts.join("").length > MOST_HEAD_CHARACTERS)
      throw new TypeError("The URL and the headers of a request with a locked value can be 64 KB at most.");

    const [call, signal] = [currentCall()?.personal?.call, init?.signal ?? given?.signal];
    const request = new Request(input, { ...init, signal: null });
    const read = request.body ? await readSome(request.body, limits.lockedRequestBytes) : undefined;
    if (read?.cut)
      throw new TypeError(
        `The body of a request with a locked value can be ${mebibytes(limits.lockedRequestBytes)} at most.`,
      );
    const { method, url, redirect } = request;
    const response = await relay.send({ call, method, url, headers: [...request.headers] }, read?.bytes, signal);
    const location = response.headers.get("location");
    if (!REDIRECTS.includes(response.status) || location === null || redirect === "manual")
      return Object.defineProperties(response, { url: { value: url }, redirected: { value: hops > 0 } });
    void response.body?.cancel();
    if (redirect === "error" || hops === MOST_REDIRECTS)
      throw new TypeError(`${new URL(url).host} answered with a redirect that is not followed.`);
    const [next, nextInit] = redirected(request, read?.bytes, response.status, location);
    if (!/^https?:$/.test(next.protocol))
      throw new TypeError(`A redirect to a ${next.protocol} address is not followed.`);
    return send(next, { ...nextInit, signal }, hops + 1);
  };
  return (input, init) => send(input, init, 0);
}

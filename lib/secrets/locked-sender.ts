import { pipeline, type Readable } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import type { Agent, Dispatcher } from "undici";
import type { Credential, LockedAnswer, LockedRequest, PersonalAccess, Sender } from "@/lib/sandbox/relayed-requests";
import type { OwnServices } from "@/lib/sandbox/surroundings";
import { isOwnEndpoint } from "@/runtime/definition/hosts";
import { AnswerMask } from "./answer-mask";
import { BlockedHost, guardedAgent, isAmong, portOf } from "./guarded-agent";
import { type Checked, checkPlaces } from "./placing";

export interface Reach {
  /** The entries of `allowedHosts` that the sandbox has. */
  hosts: string[];
  privateNetwork: boolean;
  /** It may call the studio's own live endpoints. */
  usesMcp: boolean;
}

/** Sandboxes send these by themselves, and some APIs refuse a request without them. */
const USUAL_HEADERS = { "user-agent": "Mortise", accept: "*/*" };

const ignore = (): void => {};

/** A value can be found only in an answer that is unpacked. */
function unpacked({ body, headers, statusCode }: Dispatcher.ResponseData, method: string): Readable {
  const coding = String(headers["content-encoding"] ?? "identity")
    .trim()
    .toLowerCase();
  const isEmpty = method === "HEAD" || statusCode === 204 || statusCode === 304 || headers["content-length"] === "0";
  if (coding === "identity" || isEmpty) return body;
  if (/^(gzip|x-gzip|deflate|br)$/.test(coding))
    return pipeline(body, coding === "br" ? createBrotliDecompress() : createUnzip(), ignore);
  body.on("error", ignore).destroy();
  throw new Error(
    "The answer has a content encoding that the studio cannot read, so it cannot be checked for the locked value.",
  );
}

/** The error of a connection, which could quote a header. */
function failure(error: unknown, { host }: URL, mask: AnswerMask): Error {
  if (error instanceof BlockedHost) return error;
  const { code, message } = error as NodeJS.ErrnoException;
  return new Error(`The request to ${host} failed: ${mask.hide(message || String(code))}`);
}

async function* masked(body: Readable, url: URL, mask: AnswerMask): AsyncGenerator<Buffer> {
  try {
    yield* mask.hideIn(body);
  } catch (error) {
    throw failure(error, url, mask);
  }
}

/** Sends the requests of one sandbox that carry a stand-in, under that sandbox's network policy. It follows no redirect. */
export class LockedSender implements Sender {
  readonly #shared: Map<string, Credential>;
  readonly #hosts: string[];
  readonly #agent: Agent;
  readonly #gateway: OwnServices["gateway"];

  /** `shared` has the server's locked secrets, by their stand-ins. */
  constructor(shared: Map<string, Credential>, { hosts, privateNetwork, usesMcp }: Reach, own: OwnServices) {
    this.#shared = shared;
    this.#hosts = hosts;
    this.#gateway = usesMcp ? own.gateway : undefined;
    this.#agent = guardedAgent(own, privateNetwork);
  }

  async send(request: LockedRequest, personal: PersonalAccess | undefined, signal: AbortSignal): Promise<LockedAnswer> {
    const checked = checkPlaces(request, (standIn) => this.#shared.get(standIn) ?? personal?.credential(standIn));
    const { url, credentials } = checked;
    const inside = isOwnEndpoint(url.href, this.#gateway?.origins ?? []) ? this.#gateway?.dispatcher() : undefined;
    if (!inside && credentials.size === 0) throw new Error("A locked value can go only in a header or in a query.");
    if (!inside && !isAmong(this.#hosts, url)) throw new BlockedHost(url.hostname, portOf(url));
    for (let isRetry = false; ; isRetry = true) {
      const values = new Map<string, string>();
      for (const [standIn, { value }] of credentials) values.set(standIn, await value());
      const mask = new AnswerMask([...values].map(([standIn, value]) => [value, standIn]));
      const answer = await this.#request(inside ?? this.#agent, request, checked, values, signal).catch((error) => {
        throw failure(error, url, mask);
      });
      const renewable = [...credentials].filter(([, { renew }]) => renew);
      if (answer.statusCode !== 401 || isRetry || renewable.length === 0)
        return { head: headOf(answer, mask), body: masked(unpacked(answer, request.method), url, mask) };
      // The API refused the request, so sending it again repeats nothing.
      answer.body.on("error", ignore).destroy();
      for (const [standIn, { renew }] of renewable) await renew?.(values.get(standIn) as string);
    }
  }

  close(): void {
    this.#agent.destroy().catch(ignore);
  }

  async #request(
    dispatcher: Dispatcher,
    { method, body, headers: given }: LockedRequest,
    { url, fill }: Checked,
    values: Map<string, string>,
    signal: AbortSignal,
  ): Promise<Dispatcher.ResponseData> {
    const { path, headers } = fill(values);
    for (const [name, value] of Object.entries(USUAL_HEADERS))
      if (!given.some(([each]) => each === name)) headers.push(name, value);
    headers.push("accept-encoding", "gzip, br");
    return dispatcher.request({ origin: url.origin, path, method, headers, body, signal });
  }
}

function headOf(
  { statusCode: status, statusText, headers }: Dispatcher.ResponseData,
  mask: AnswerMask,
): LockedAnswer["head"] {
  const pairs = Object.entries(headers).flatMap(([name, values = []]) =>
    // Masking changes the length, and a name cannot hold a mask.
    /^(content-(length|encoding)|transfer-encoding)$/.test(name) || mask.hide(name) !== name
      ? []
      : [values]
          .flat()
          .map((value): [string, string] => [
            name,
            /^(location|link)$/.test(name) ? mask.hideInLink(value) : mask.hide(value),
          ]),
  );
  return { status, statusText: mask.hide(statusText).replace(/[^ -~]/g, ""), headers: pairs };
}

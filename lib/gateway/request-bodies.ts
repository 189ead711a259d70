import type { IncomingMessage } from "node:http";
import { StudioError } from "@/lib/base/errors";
import { limits } from "@/runtime/definition/limits";
import { type RpcRequest, requestsIn } from "@/runtime/dispatch/rpc";
import { parsePost, REQUEST_TOO_LARGE } from "@/runtime/http/parse-post";
import { readBody } from "@/runtime/http/read-body";

/** A request of up to this size is never refused for lack of room, so large ones cannot keep the others out. */
const SMALL_BYTES = 16 * 1024;
const [SERVER_BYTES, TOTAL_BYTES] = [16 * limits.requestBytes, 40 * limits.requestBytes];

export interface Posted {
  text: string;
  body: unknown;
  requests: RpcRequest[];
}

/** A refusal with a JSON-RPC code of its own. */
export class BadBody extends StudioError {
  readonly rpcCode: number;

  constructor(message: string, rpcCode: number) {
    super("bad_request", message);
    this.rpcCode = rpcCode;
  }
}

/** The memory that one request takes, from its first byte until its call has ended. */
export interface Reservation {
  fits(bytes: number): boolean;
  /** It returns false if the request does not fit at this size. */
  grow(bytes: number): boolean;
  free(): void;
}

/** Bounds the memory that large requests take, for each server and for all together. */
export class RequestBudget {
  readonly #held = new Map<string, number>();
  #total = 0;

  reserveFor(server: string): Reservation {
    let taken = 0;
    const resize = (bytes: number): void => {
      const held = (this.#held.get(server) ?? 0) + bytes - taken;
      this.#total += bytes - taken;
      taken = bytes;
      if (held > 0) this.#held.set(server, held);
      else this.#held.delete(server);
    };
    const fits = (bytes: number): boolean =>
      bytes <= SMALL_BYTES ||
      (this.#total + bytes - taken <= TOTAL_BYTES && (this.#held.get(server) ?? 0) + bytes - taken <= SERVER_BYTES);
    return {
      fits,
      grow(bytes) {
        if (!fits(bytes)) return false;
        if (bytes > SMALL_BYTES) resize(bytes);
        return true;
      },
      free: () => void (taken > 0 && resize(0)),
    };
  }
}

/** Reads and parses the body of a POST. Bytes count as they arrive, so that a slow upload keeps nobody out. */
export async function readPosted(request: IncomingMessage, reservation: Reservation): Promise<Posted> {
  const declared = Number(request.headers["content-length"] ?? Number.NaN);
  const mayBeLarge = !(declared <= SMALL_BYTES);
  if (mayBeLarge) request.socket.setTimeout(limits.unsentMs);
  const read =
    declared <= limits.requestBytes && !reservation.fits(declared)
      ? "no_room"
      : await readBody(request, reservation.grow);
  if (mayBeLarge) request.socket.setTimeout(0);
  if (read === "too_large") throw new StudioError("too_large", REQUEST_TOO_LARGE);
  if (read === "cut_short") throw new StudioError("bad_request", "The request was cut short.");
  if (read === "no_room")
    throw new StudioError("unavailable", "Too many large requests are in progress. Try again in a moment.");
  const parsed = parsePost(read.text);
  if ("fault" in parsed) throw new BadBody(parsed.fault, parsed.code);
  return { text: read.text, body: parsed.body, requests: requestsIn(parsed.body) };
}

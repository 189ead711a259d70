import type { IncomingMessage } from "node:http";
import { StudioError } from "@/lib/base/errors";
import { limits } from "@/runtime/definition/limits";
import { type RpcRequest, requestsIn } from "@/runtime/dispatch/rpc";
import { parsePost, REQUEST_TOO_LARGE } from "@/runtime/http/parse-post";
import { readBody } from "@/runtime/http/read-body";

/** A request of up to this size is never refused for lack of room, so large ones cannot keep the others out. */
const SMALL_BYTES = 16 * 1024;
const [SERVER_BYTES, TOTAL_BYTES] = [16 * limits.requestBytes, 40 * limits.requestBytes];
/** A client that sends nothing for this long in the middle of a large body loses its room and its connection. */
const STALLED_MS = 30_000;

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

/** The room that one request takes, from its first byte until its call has ended. */
export interface Room {
  /** It returns false if there is no room for the request at this size. */
  grow(bytes: number): boolean;
  free(): void;
}

/** Bounds the memory that large requests take, for each server and for all together. */
export class Intake {
  readonly #held = new Map<string, number>();
  #total = 0;

  roomFor(server: string): Room {
    let taken = 0;
    const resize = (bytes: number): void => {
      const held = (this.#held.get(server) ?? 0) + bytes - taken;
      this.#total += bytes - taken;
      taken = bytes;
      if (held > 0) this.#held.set(server, held);
      else this.#held.delete(server);
    };
    return {
      grow: (bytes) => {
        if (bytes <= SMALL_BYTES || bytes <= taken) return true;
        const more = bytes - taken;
        if (this.#total + more > TOTAL_BYTES || (this.#held.get(server) ?? 0) + more > SERVER_BYTES) return false;
        resize(bytes);
        return true;
      },
      free: () => void (taken > 0 && resize(0)),
    };
  }
}

/** Reads and parses the body of a POST. Room for its declared length is taken first, so that a refusal comes at once. */
export async function readPosted(request: IncomingMessage, room: Room): Promise<Posted> {
  const declared = Number(request.headers["content-length"] ?? Number.NaN);
  const mayBeLarge = !(declared <= SMALL_BYTES);
  if (mayBeLarge) request.socket.setTimeout(STALLED_MS);
  const read = declared <= limits.requestBytes && !room.grow(declared) ? "no_room" : await readBody(request, room.grow);
  if (mayBeLarge) request.socket.setTimeout(0);
  if (read === "too_large") throw new StudioError("too_large", REQUEST_TOO_LARGE);
  if (read === "cut_short") throw new StudioError("bad_request", "The request was cut short.");
  if (read === "no_room")
    throw new StudioError("unavailable", "Too many large requests are in progress. Try again in a moment.");
  const parsed = parsePost(read.text);
  if ("fault" in parsed) throw new BadBody(parsed.fault, parsed.code);
  return { text: read.text, body: parsed.body, requests: requestsIn(parsed.body) };
}

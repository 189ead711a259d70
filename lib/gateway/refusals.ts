import type { ServerResponse } from "node:http";
import { LRUCache } from "lru-cache";
import { isStudioError, type StudioError } from "@/lib/base/errors";
import { log } from "@/lib/base/log";
import { explained } from "@/lib/db/faults";
import { REFUSED, rpcError } from "@/runtime/dispatch/rpc";
import { Paused, SignInNeeded } from "./admission";
import { BadBody } from "./request-bodies";

/** The operator hears of each kind of overload on each endpoint once a minute. */
const reported = new LRUCache<string, true>({ max: 1_000, ttl: 60_000 });

function reportOverload(path: string | undefined, reason: string): void {
  if (reported.has(`${path} ${reason}`)) return;
  reported.set(`${path} ${reason}`, true);
  log.warn({ path, reason }, "Requests are being refused");
}

/** Answers a request that was turned away, or that failed in the studio, and returns what the client was told. */
export function sendRefusal(response: ServerResponse, thrown: unknown): StudioError {
  const path = response.req.url?.split("?", 1)[0];
  if (!isStudioError(thrown)) log.error({ err: thrown, path }, "A request failed");
  else if (thrown.status === 503 && !(thrown instanceof Paused)) reportOverload(path, thrown.message);
  const error = explained(thrown);
  if (response.headersSent) {
    response.destroy();
    return error;
  }
  if (error.status === 401)
    response.setHeader("www-authenticate", error instanceof SignInNeeded ? error.challenge : 'Bearer realm="mortise"');
  if (error.status === 503) response.setHeader("retry-after", error instanceof Paused ? 60 : 1);
  response.writeHead(error.status, { "content-type": "application/json", "x-content-type-options": "nosniff" });
  response.end(JSON.stringify(rpcError(error instanceof BadBody ? error.rpcCode : REFUSED, error.message)));
  return error;
}

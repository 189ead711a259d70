import type { IncomingMessage } from "node:http";
import type { Address } from "@/lib/auth/address";
import type { Auth } from "@/lib/auth/auth";
import { bearerToken, hashToken } from "@/lib/auth/tokens";
import { StudioError } from "@/lib/errors";
import type { Caller } from "@/runtime/definition/authoring";
import type { ServerState } from "./server-cache";

/** Who is calling a live endpoint. A public one still knows its keys, and ignores any other token. */
export function liveCaller(request: IncomingMessage, { server, keys }: ServerState, address: Address): Caller {
  const token = bearerToken(request.headers.authorization);
  const caller = token === undefined ? undefined : keys.get(hashToken(token));
  if (caller) return caller;
  if (server.access === "public") return { type: "anonymous", id: address.clientIp(request) };
  throw new StudioError(
    "unauthenticated",
    token === undefined
      ? "This server needs a key. Send it as Authorization: Bearer <key>."
      : "This key is not one of this server's, or has been revoked.",
  );
}

/** Who is calling a draft or a fixed version. A server's keys do not open these. */
export async function editorCaller(
  { headers: { authorization = "", cookie = "" } }: IncomingMessage,
  auth: Auth,
): Promise<Caller> {
  const person = await auth.identify(new Headers({ authorization, cookie }));
  if (person) return { type: "user", ...person };
  throw new StudioError(
    "unauthenticated",
    "Only editors can call a draft or a fixed version. Sign in, or send an API token.",
  );
}

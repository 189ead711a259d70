import { Buffer } from "node:buffer";
import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { LATEST_PROTOCOL_VERSION, SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import type { Caller, ClientCapabilities } from "../definition/authoring";
import { isObject, type JsonObject } from "../definition/json";
import { callerSubject, type Session } from "../server/call";

/** An id is sent as a header with each request, and proxies refuse long headers. */
const MOST_CAPABILITY_CHARACTERS = 1_500;

/** Keeps which capabilities there are, two levels deep, and drops their settings. */
function outline(capabilities: JsonObject): ClientCapabilities {
  const kept = { elicitation: ["form", "url"], sampling: ["tools", "context"], roots: [] };
  return Object.fromEntries(
    Object.entries(kept).flatMap(([name, members]) => {
      const capability = capabilities[name];
      if (!isObject(capability)) return [];
      return [[name, Object.fromEntries(members.filter((member) => capability[member]).map((member) => [member, {}]))]];
    }),
  );
}

/**
 * A session id that holds the session: it survives a publish, an idle stop and a restart. It grants nothing, since
 * each request is admitted on its own, so it does not expire. It is good for one caller at one endpoint.
 */
export class SessionIds {
  readonly #key: Uint8Array;

  constructor(key: Uint8Array) {
    this.#key = key;
  }

  issue(initializeParams: JsonObject, caller: Caller): string {
    const { protocolVersion: requested, clientInfo } = initializeParams;
    const declared = isObject(initializeParams.capabilities) ? initializeParams.capabilities : {};
    const session: Session = {
      id: randomBytes(12).toString("base64url"),
      protocolVersion: SUPPORTED_PROTOCOL_VERSIONS.find((version) => version === requested) ?? LATEST_PROTOCOL_VERSION,
      capabilities: JSON.stringify(declared).length > MOST_CAPABILITY_CHARACTERS ? outline(declared) : declared,
      clientName:
        isObject(clientInfo) && typeof clientInfo.name === "string" ? clientInfo.name.slice(0, 100) : undefined,
    };
    const payload = Buffer.from(JSON.stringify(session)).toString("base64url");
    return `${payload}.${this.#sign(payload, caller)}`;
  }

  read(sessionId: string, caller: Caller): Session | undefined {
    const [payload = "", signature = ""] = sessionId.split(".");
    const [given, expected] = [Buffer.from(signature), Buffer.from(this.#sign(payload, caller))];
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;
    return JSON.parse(Buffer.from(payload, "base64url").toString());
  }

  #sign(payload: string, caller: Caller): string {
    return createHmac("sha256", this.#key)
      .update(`${callerSubject(caller)}\n${payload}`)
      .digest("base64url");
  }
}

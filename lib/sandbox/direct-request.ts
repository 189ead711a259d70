import { CLIENT_CAPABILITIES_META_KEY, PROTOCOL_VERSION_META_KEY } from "@modelcontextprotocol/server";
import type { JsonObject } from "@/runtime/definition/json";
import { CALL_HEADER } from "@/runtime/entries/sandbox/messages";
import type { CallInfo, CallMethod } from "@/runtime/server/call";
import type { Sandbox } from "./sandbox";

const REVISION = "2026-07-28";

export interface Reply {
  result?: JsonObject;
  error?: { message: string };
}

/** One request of the studio's own to a sandbox that no endpoint serves. The answer is as untrusted as the sandbox. */
export async function directRequest(
  sandbox: Sandbox,
  method: CallMethod,
  params: { name: string } & JsonObject,
): Promise<Reply> {
  const info: CallInfo = { caller: { type: "local", id: "studio" }, timeoutMs: sandbox.timeoutMs };
  const _meta = { [PROTOCOL_VERSION_META_KEY]: REVISION, [CLIENT_CAPABILITIES_META_KEY]: {} };
  const headers = {
    [CALL_HEADER]: encodeURIComponent(JSON.stringify(info)),
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": REVISION,
    "mcp-method": method,
    "mcp-name": params.name,
  };
  try {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } });
    return (await (await sandbox.http.request({ path: "/", method: "POST", headers, body })).body.json()) as Reply;
  } catch {
    return { error: await sandbox.kill({ outcome: "crashed", message: "The sandbox gave no answer." }) };
  }
}

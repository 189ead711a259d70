import type { JsonObject } from "@/runtime/definition/json";
import { CALL_HEADER } from "@/runtime/entries/sandbox/messages";
import type { CallInfo, CallMethod } from "@/runtime/server/call";
import { localRequest, type Reply } from "@/runtime/testing/local-client";
import type { Sandbox } from "./sandbox";

/** One request of the studio's own to a sandbox that no endpoint serves. The answer is as untrusted as the sandbox. */
export async function directRequest(sandbox: Sandbox, method: CallMethod, params: JsonObject): Promise<Reply> {
  const info: CallInfo = { caller: { type: "local", id: "studio" }, timeoutMs: sandbox.timeoutMs };
  const request = localRequest(method, params);
  const headers = { ...request.headers, [CALL_HEADER]: encodeURIComponent(JSON.stringify(info)) };
  try {
    const answer = await sandbox.http.request({
      path: "/",
      method: "POST",
      headers,
      body: JSON.stringify(request.body),
    });
    return (await answer.body.json()) as Reply;
  } catch {
    return { error: await sandbox.kill({ outcome: "crashed", message: "The sandbox gave no answer." }) };
  }
}

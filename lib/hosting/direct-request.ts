import type { CallListener, Sandbox } from "@/lib/sandbox/sandbox";
import type { JsonObject } from "@/runtime/definition/json";
import type { CallInfo, CallMethod } from "@/runtime/server/call";
import { localRequest, type Reply } from "@/runtime/testing/local-client";

/** Sends a request of the studio's own to a sandbox that no endpoint serves. The answer is as untrusted as the sandbox. */
export function directRequest(
  sandbox: Sandbox,
  method: CallMethod,
  params: JsonObject,
  timeoutMs: number,
  { caller, personal }: Pick<CallInfo, "caller"> & Pick<CallListener, "personal"> = {
    caller: { type: "local", id: "studio" },
  },
): Promise<Reply> {
  const info: CallInfo = { caller, timeoutMs };
  const { headers, body } = localRequest(method, params);
  return new Promise<string>((resolve) => {
    sandbox.call({ headers, info }, JSON.stringify(body), {
      personal,
      end: ({ json }) => resolve(String(json)),
      fail: (error) => resolve(JSON.stringify({ error })),
      send() {},
      trace() {},
      print: () => true,
    });
  }).then(JSON.parse);
}

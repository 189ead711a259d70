import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import type { Dispatcher } from "undici";
import { MOST_ANSWER_BYTES } from "@/lib/sandbox/control";
import type { Ending, Sandbox } from "@/lib/sandbox/sandbox";
import { limits, mebibytes } from "@/runtime/definition/limits";
import { CALL_HEADER } from "@/runtime/entries/sandbox/messages";
import type { CallInfo } from "@/runtime/server/call";
import { SSE_HEADERS } from "@/runtime/server/front/rpc";

export const TOO_LARGE = `The answer is larger than the limit of ${mebibytes(limits.resultBytes)}.`;

export type Delivery =
  | { kind: "answered"; status: number; json: Buffer | string | undefined }
  | { kind: "abandoned" }
  /** The response is still open, and the caller must be told. */
  | { kind: "failed"; ending: Ending };

/** MCP's own headers, and never a cookie or a token. */
export function inwardHeaders(headers: IncomingHttpHeaders, info: CallInfo): Record<string, string> {
  const passed: Record<string, string> = { [CALL_HEADER]: encodeURIComponent(JSON.stringify(info)) };
  for (const name in headers) {
    if (name === "accept" || name === "content-type" || (name.startsWith("mcp-") && name !== "mcp-session-id")) {
      passed[name] = String(headers[name]);
    }
  }
  return passed;
}

/**
 * Sends one request to a sandbox and its answer to the client. Endpoints share the studio's origin, so only JSON or an
 * event stream goes out, and under headers that are written here.
 */
export function proxy(
  sandbox: Sandbox,
  request: { headers: Record<string, string>; body: string },
  response: ServerResponse,
  successHeaders: Record<string, string>,
): Promise<Delivery> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let [status, size, streaming, isJson] = [0, 0, false, false];
    const fail = (controller: Dispatcher.DispatchController, message: string): void => {
      resolve({ kind: "failed", ending: { outcome: "invalid_result", message } });
      controller.abort(new Error(message));
    };
    sandbox.http.dispatch(
      { path: "/", method: "POST", ...request },
      {
        onRequestStart(controller) {
          const abandon = (): void => {
            if (response.writableEnded) return;
            resolve({ kind: "abandoned" });
            controller.abort(new Error("The client has gone."));
          };
          if (response.destroyed) abandon();
          else response.once("close", abandon);
        },
        onResponseStart(controller, statusCode, headers) {
          const type = String(headers["content-type"]);
          status = statusCode;
          streaming = status === 200 && type.startsWith("text/event-stream");
          isJson = type.startsWith("application/json") && (status === 200 || (status >= 400 && status < 600));
          if (streaming) response.writeHead(200, { ...successHeaders, ...SSE_HEADERS }).flushHeaders();
          else if (!isJson && status !== 202)
            fail(controller, "The server's answer was neither JSON nor an event stream.");
        },
        onResponseData(controller, chunk) {
          size += chunk.length;
          if (size > MOST_ANSWER_BYTES) {
            fail(controller, TOO_LARGE);
          } else if (streaming) response.write(chunk);
          else if (isJson) chunks.push(chunk);
        },
        onResponseEnd() {
          const json = isJson ? Buffer.concat(chunks) : undefined;
          if (json) {
            const extra = status === 200 ? successHeaders : {};
            response.writeHead(status, { ...extra, "content-type": "application/json", "content-length": json.length });
          } else if (!streaming) response.writeHead(202, { "content-length": 0 });
          response.end(json);
          resolve({ kind: "answered", status, json });
        },
        onResponseError(controller) {
          if (controller?.aborted) return;
          // The connection breaks a moment before the exit is seen, and the exit knows why.
          const lost: Ending = { outcome: "crashed", message: "The connection to the server was lost." };
          const timer = setTimeout(() => resolve({ kind: "failed", ending: sandbox.ending ?? lost }), 1_000);
          void sandbox.ended.then((ending) => {
            clearTimeout(timer);
            resolve({ kind: "failed", ending });
          });
        },
      },
    );
  });
}

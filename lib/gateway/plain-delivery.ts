import type { ServerResponse } from "node:http";
import { MOST_ANSWER_BYTES } from "@/lib/sandbox/control";
import type { Sandbox } from "@/lib/sandbox/sandbox";
import type { CallInfo } from "@/runtime/server/call";
import { SSE_HEADERS, sseFrameOfJson } from "@/runtime/server/front/rpc";
import { type Delivery, TOO_LARGE } from "./proxy";

const KEEP_ALIVE_MS = 15_000;

/** Sends a plain call to a sandbox. Its answer goes out as JSON, or as an event stream if anything comes before it. */
export function deliverPlain(
  sandbox: Sandbox,
  key: string,
  info: CallInfo,
  body: string,
  response: ServerResponse,
): Promise<Delivery> {
  return new Promise((resolve) => {
    let size = 0;
    let keepAlive: NodeJS.Timeout | undefined;
    const end = (delivery: Delivery): void => {
      clearInterval(keepAlive);
      response.off("close", abandon);
      resolve(delivery);
    };
    const abandon = (): void => {
      sandbox.cancel(key);
      end({ kind: "abandoned" });
    };
    const stream = (text: string): void => {
      if (!response.headersSent) response.writeHead(200, SSE_HEADERS);
      response.write(text);
    };
    const keepOpen = (): void => {
      keepAlive ??= setInterval(stream, KEEP_ALIVE_MS, ": keepalive\n\n");
    };
    if (response.destroyed) return abandon();
    response.on("close", abandon);
    // As on the SDK's own transport, a 2025-era client is never left in silence.
    if (info.session) keepOpen();
    sandbox.call(key, info, body, {
      say(json) {
        keepOpen();
        size += json.length;
        if (size <= MOST_ANSWER_BYTES) return stream(sseFrameOfJson(json));
        sandbox.cancel(key);
        end({ kind: "failed", ending: { outcome: "invalid_result", message: TOO_LARGE } });
      },
      answer(status, json) {
        if (response.headersSent || !json) {
          stream(json && sseFrameOfJson(json));
          response.end();
        } else {
          const headers = { "content-type": "application/json", "content-length": Buffer.byteLength(json) };
          response.writeHead(status, headers).end(json);
        }
        end({ kind: "answered", status, json });
      },
      fail: (ending) => end({ kind: "failed", ending }),
    });
  });
}

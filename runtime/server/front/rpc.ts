export type RpcId = string | number | null;

export interface RpcError {
  jsonrpc: "2.0";
  id: RpcId;
  error: { code: number; message: string };
}

/** The code for a refusal at the HTTP level, where the status says more than the code can. */
export const REFUSED = -32_000;

export function rpcError(code: number, message: string, id: RpcId = null): RpcError {
  return { jsonrpc: "2.0", id, error: { code, message } };
}

export function sseFrame(message: unknown): string {
  return sseFrameOfJson(JSON.stringify(message));
}

export const SSE_HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
  // Otherwise nginx holds events back until its buffer is full.
  "x-accel-buffering": "no",
};

export const sseFrameOfJson = (json: string): string => `event: message\ndata: ${json}\n\n`;

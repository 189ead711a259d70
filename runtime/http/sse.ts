export const SSE_HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
  // Otherwise nginx holds events back until its buffer is full.
  "x-accel-buffering": "no",
};

export const [EVENT_START, EVENT_END] = ["event: message\ndata: ", "\n\n"];

export const KEEP_ALIVE = ": keepalive\n\n";
export const KEEP_ALIVE_MS = 15_000;

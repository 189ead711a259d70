import type { IncomingMessage, ServerResponse } from "node:http";

const MCP_HEADER = /^(accept|authorization|content-type|last-event-id|traceparent|tracestate|mcp-[\w-]+)$/i;

/** Lets a page at the request's origin read the answer. Never with cookies: a browser client sends a key or a token. */
export function allowOrigin({ headers }: IncomingMessage, response: ServerResponse): void {
  response.setHeader("access-control-allow-origin", headers.origin as string);
  response.setHeader("access-control-expose-headers", "mcp-session-id, www-authenticate, retry-after");
  response.setHeader("vary", "origin");
}

export function answerPreflight({ headers }: IncomingMessage, response: ServerResponse): void {
  // Mcp-Param-* headers are named by each tool, so the list is the request's own.
  const asked = (headers["access-control-request-headers"] ?? "")
    .split(/\s*,\s*/)
    .filter((name) => MCP_HEADER.test(name));
  response
    .writeHead(204, {
      "access-control-allow-methods": "GET, POST, DELETE",
      "access-control-allow-headers": asked.join(", "),
      "access-control-max-age": "600",
    })
    .end();
}

// The baseline: the same tools as people write them on the official SDK, with schemas hoisted.

import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";

const tools = Array.from({ length: Number(process.argv[2]) }, (_, index) => [
  `add_${index}`,
  { description: `Adds two numbers, as tool ${index}.`, inputSchema: z.object({ a: z.number(), b: z.number() }) },
  async ({ a, b }) => ({ content: [{ type: "text", text: String(a + b) }] }),
]);

const handler = createMcpHandler(() => {
  const server = new McpServer({ name: "hand-written", version: "1.0.0" });
  for (const tool of tools) server.registerTool(...tool);
  return server;
});

const http = createServer(toNodeHandler(handler)).listen(0, "127.0.0.1", () =>
  console.error(`Listening on http://127.0.0.1:${http.address().port}/mcp`),
);

// Other people's kinds of MCP server, on loopback, and the steps that bring one into a studio.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { onTestFinished } from "vitest";
import * as z from "zod";
import { createServer } from "./api";
import { textOf, toolReply } from "./clients";

/** Serves version 1 of the SDK with sessions. `before` may answer a request itself, and then gives true. */
export async function serveV1(makeServer, before = () => false) {
  const [sessions, seen] = [new Map(), []];
  const server = createHttpServer(async (request, response) => {
    const [body, id] = [request.method === "POST" ? await json(request) : undefined, request.headers["mcp-session-id"]];
    seen.push({ verb: request.method, url: request.url, headers: request.headers, session: id, ...body });
    if (await before(request, response, body)) return;
    if (id && !sessions.has(id)) return response.writeHead(404).end();
    const transport =
      sessions.get(id) ??
      new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (made) => sessions.set(made, transport),
      });
    if (!id) await (await makeServer()).connect(transport);
    await transport.handleRequest(request, response, body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  return {
    host,
    url: `http://${host}/mcp`,
    sessions,
    seen,
    requests: (method) => seen.filter((each) => each.method === method),
    stop: () => server.close().closeAllConnections(),
  };
}

/** The package's own HTTP program listens on every address, so only its server is used. */
export const serveEverything = () =>
  serveV1(
    async () => (await import("@modelcontextprotocol/server-everything/dist/server/index.js")).createServer().server,
  );

const text = (words) => ({ content: [{ type: "text", text: words }] });

/** `state.description` is that of `get_ticket`, and `state.more` adds or takes away a tool. */
export function ticketServer(state) {
  const server = new McpServer({ name: "tickets", version: "1.0.0" }, { instructions: "Tickets have numbers." });
  const inputSchema = { id: z.number().describe("Its number"), team: z.string().optional() };
  const outputSchema = { id: z.number(), title: z.string(), team: z.string().optional() };
  server.registerTool(
    "get_ticket",
    {
      description: state.description ?? "Shows a ticket.",
      inputSchema,
      outputSchema,
      annotations: { readOnlyHint: true },
    },
    (args) => ({
      ...text(JSON.stringify({ ...args, title: "Printer" })),
      structuredContent: { ...args, title: "Printer" },
    }),
  );
  // Its question does not say which call it belongs to, and so goes out on the session's own stream.
  server.registerTool("close", { description: "Closes one.", inputSchema: { id: z.number() } }, async ({ id }) => {
    state.closes = (state.closes ?? 0) + 1;
    const requestedSchema = { type: "object", properties: { reason: { type: "string" } } };
    const { content } = await server.server.elicitInput({ message: `Why close ${id}?`, requestedSchema });
    return text(`Closed ${id}: ${content?.reason}`);
  });
  server.registerTool("wait", { description: "Waits." }, async ({ signal }) => {
    state.waiting = (state.waiting ?? 0) + 1;
    await sleep(60_000, null, { signal, ref: false }).catch(() => {});
    state.waiting--;
    return text("Done");
  });
  server.registerTool("whoami", { description: "Names the session." }, ({ sessionId }) => text(sessionId));
  if (state.more) server.registerTool(state.more, { description: "Comes and goes." }, () => text("Here"));
  server.registerResource("page", new ResourceTemplate("wiki://{name}", { list: undefined }), {}, ({ href }) => ({
    contents: [{ uri: href, text: `Text of ${href}` }],
  }));
  server.registerPrompt("triage", { argsSchema: { id: z.string() } }, ({ id }) => ({
    messages: [{ role: "user", content: { type: "text", text: `Triage ${id}` } }],
  }));
  return server;
}

/** Adds these items of an import to the draft. */
export async function addItems(server, items, change = (definition) => definition) {
  const draft = await server.must("GET", "");
  for (const { list, item } of items) draft[list] = [...(draft[list] ?? []), item];
  await server.save(change(draft));
}

/** A new server that has all the items of another. */
export async function wrap(studio, source, more = {}) {
  const server = await createServer(studio);
  const imported = await server.must("POST", "/mcp-apis", { source, approve: true, ...more });
  await addItems(server, imported.items);
  return { ...server, imported };
}

export const said = async (endpoint, name, args) => textOf((await toolReply(endpoint, name, args)).result);

/** A ticket server that ends with the test. */
export async function tickets(before, state = {}) {
  const upstream = await serveV1(() => ticketServer(state), before);
  onTestFinished(upstream.stop);
  return { ...upstream, state };
}

export const editTool = (server, name, change) =>
  addItems(server, [], (draft) => ({
    ...draft,
    tools: draft.tools.map((tool) => (tool.name === name ? { ...tool, ...change(tool) } : tool)),
  }));

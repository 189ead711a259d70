import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as V1Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as V1Transport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export const ERAS = ["modern", "legacy"];

/** The official v2 client at revision 2026-07-28, or the v1 client with its `initialize` handshake. */
export function newClient(era, options = {}) {
  const info = { name: `test-${era}`, version: "1.0.0" };
  if (era === "legacy") return new V1Client(info, options);
  return new Client(info, { versionNegotiation: { mode: { pin: "2026-07-28" } }, ...options });
}

export function httpTransport(era, { url, token }) {
  const Transport = era === "legacy" ? V1Transport : StreamableHTTPClientTransport;
  return new Transport(new URL(url), { requestInit: { headers: token ? { authorization: `Bearer ${token}` } : {} } });
}

export async function connect(era, endpoint, options) {
  const client = newClient(era, options);
  await client.connect(httpTransport(era, endpoint));
  return client;
}

/** callTool with request options, which the two clients take in different places. */
export function callWith(era, client, params, options) {
  return era === "legacy" ? client.callTool(params, undefined, options) : client.callTool(params, options);
}

export const textOf = (result) => result.content.map(({ text }) => text).join("\n");

/** One tool call by a modern client that connects for it. */
export async function callOnce(endpoint, name, args = {}) {
  const client = await connect("modern", endpoint);
  try {
    return await client.callTool({ name, arguments: args });
  } finally {
    await client.close();
  }
}

/** A POST with no client, for what a client would never send. */
export function post({ url, token }, body, headers = {}) {
  return fetch(url, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
}

export const rpc = (method, params = {}, id = 1) => ({ jsonrpc: "2.0", id, method, params });

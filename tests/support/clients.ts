import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as V1Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as V1Transport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as v1 from "@modelcontextprotocol/sdk/types.js";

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

const KNOWN_SERVER = { kind: "modern", discover: { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } } };

/** One tool call by a modern client. It skips discovery, as a host that knows the server may, since `connect` checks that. */
export async function callOnce(endpoint, name, args = {}) {
  const client = newClient("modern");
  await client.connect(httpTransport("modern", endpoint), { prior: KNOWN_SERVER });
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

const V1_SCHEMAS = {
  "elicitation/create": v1.ElicitRequestSchema,
  "sampling/createMessage": v1.CreateMessageRequestSchema,
  "roots/list": v1.ListRootsRequestSchema,
};

/** A client that answers questions with `answers[method](params)`, and declares only what it can answer. */
export function answeringClient(era, answers) {
  const capabilities = {
    ...(answers["elicitation/create"] && { elicitation: { form: {}, url: {} } }),
    ...(answers["sampling/createMessage"] && { sampling: {} }),
    ...(answers["roots/list"] && { roots: {} }),
  };
  const client = newClient(era, { capabilities });
  for (const [method, answer] of Object.entries(answers)) {
    client.setRequestHandler(era === "legacy" ? V1_SCHEMAS[method] : method, ({ params }) => answer(params));
  }
  return client;
}

/** Connects, and resolves once the server has heard it subscribe. `heard` gathers "method" or "method uri". */
export async function listeningClient(era, transport, uris = []) {
  const client = newClient(era);
  const heard = [];
  await client.connect(transport);
  const deliver = transport.onmessage;
  transport.onmessage = (message, extra) => {
    if (/list_changed|updated/.test(message.method))
      heard.push([message.method.replace("notifications/", ""), message.params?.uri].join(" ").trim());
    deliver(message, extra);
  };
  if (era === "modern") {
    await client.listen({
      toolsListChanged: true,
      promptsListChanged: true,
      resourcesListChanged: true,
      resourceSubscriptions: uris,
    });
  } else {
    for (const uri of uris) await client.subscribeResource({ uri });
    // The v1 client opens its stream without saying when. It was sent first, so it is open by the time this is answered.
    await client.ping();
  }
  return { client, heard };
}

/** The body and headers of a request at revision 2026-07-28. */
export function modernRequest(method, params, capabilities = {}) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": capabilities,
    ...params._meta,
  };
  const headers = {
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": method,
    ...((params.name ?? params.taskId) && { "mcp-name": params.name ?? params.taskId }),
  };
  return [rpc(method, { ...params, _meta }), headers];
}

/** One modern request with no client, so that a test can play each round itself. */
export async function modernCall(endpoint, params) {
  return (await post(endpoint, ...modernRequest("tools/call", params, { elicitation: {}, sampling: {} }))).json();
}

/** The response to a `subscriptions/listen`, with its body still open. */
export const openStream = (endpoint) =>
  post(endpoint, ...modernRequest("subscriptions/listen", { notifications: { toolsListChanged: true } }));

/** The reply to one modern tool call, with the id of its entry in the log. */
export async function toolReply(endpoint, name, args = {}, more = {}) {
  const [body, headers] = modernRequest("tools/call", { name, arguments: args });
  const response = await post(endpoint, body, { ...headers, ...more });
  return { ...(await response.json()), callId: response.headers.get("mortise-call-id") };
}

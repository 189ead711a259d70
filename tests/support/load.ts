import { setTimeout as sleep } from "node:timers/promises";
import { Pool } from "undici";
import { codeTools, createServer } from "./api";
import { modernRequest, post, rpc, textOf } from "./clients";

const CONNECTIONS = 16;
const POST_HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };

/** `add_0`, `add_1` and so on, each with its own file. */
export function addingTools(count) {
  const inputSchema = {
    type: "object",
    properties: { a: { type: "number" }, b: { type: "number" } },
    required: ["a", "b"],
  };
  const tool = (index) => ({
    description: `Adds two numbers, as tool ${index}.`,
    inputSchema,
    source: "return String(args.a + args.b)",
  });
  return codeTools(Object.fromEntries(Array.from({ length: count }, (_, index) => [`add_${index}`, tool(index)])));
}

/** With a rate that is counted but never reached. */
export async function publishAdding(studio, count) {
  const server = await createServer(studio, addingTools(count));
  await server.must("PATCH", "/settings", { callsPerMinute: 1_000_000 });
  return { ...server, live: await server.publish() };
}

async function legacyHeaders(endpoint) {
  const protocolVersion = "2025-11-25";
  const hello = { protocolVersion, capabilities: {}, clientInfo: { name: "load", version: "1.0.0" } };
  const response = await post(endpoint, rpc("initialize", hello));
  await response.text();
  const session = response.headers.get("mcp-session-id");
  return { "mcp-protocol-version": protocolVersion, ...(session && { "mcp-session-id": session }) };
}

/** Calls `add_0` with new numbers each time, and throws at a wrong answer. It is light, since it shares the cores. */
export async function adder(endpoint, era = "modern") {
  const { origin, pathname: path } = new URL(endpoint.url);
  const pool = new Pool(origin, { connections: CONNECTIONS });
  const params = { name: "add_0", arguments: { a: "N", b: 1 } };
  const [message, eraHeaders] =
    era === "modern" ? modernRequest("tools/call", params) : [rpc("tools/call", params), await legacyHeaders(endpoint)];
  const parts = JSON.stringify({ ...message, id: "N" }).split('"N"');
  const headers = {
    ...POST_HEADERS,
    ...(endpoint.token && { authorization: `Bearer ${endpoint.token}` }),
    ...eraHeaders,
  };
  const self = {
    sent: 0,
    close: () => pool.close(),
    call: () =>
      new Promise((resolve, reject) => {
        const number = ++self.sent;
        let text = "";
        pool.dispatch(
          { path, method: "POST", headers, body: parts.join(number) },
          {
            onRequestStart() {},
            onResponseData(_controller, chunk) {
              text += chunk;
            },
            onResponseEnd: () =>
              text.includes(`"text":"${number + 1}"`) ? resolve() : reject(new Error(`Call ${number} gave ${text}`)),
            onResponseError: (_controller, error) => reject(error),
          },
        );
      }),
    /** Keeps every connection busy for as long as `more()` holds. */
    async saturate(more) {
      const work = async () => {
        while (more()) await self.call();
      };
      await Promise.all(Array.from({ length: CONNECTIONS }, work));
    },
    async callsPerSecond(ms) {
      const [start, before] = [performance.now(), self.sent];
      await self.saturate(() => performance.now() - start < ms);
      return ((self.sent - before) * 1000) / (performance.now() - start);
    },
    /** Each time runs from when the call was due, so a stall counts against every call that it delays. */
    async timesAt(rate, more) {
      const [start, times] = [performance.now(), []];
      for (let index = 0; more(index); index++) {
        const due = start + (index * 1000) / rate;
        while (performance.now() < due) await sleep(due - performance.now());
        times.push(self.call().then(() => performance.now() - due));
      }
      return Promise.all(times);
    },
  };
  return self;
}

/** Makes `count` calls at once, each on its own connection, and resolves to the text that each got. `ms` is when it came. */
export async function crowd(endpoint, count, name, args = {}) {
  const { origin, pathname: path } = new URL(endpoint.url);
  const pool = new Pool(origin, { connections: count });
  const [message, own] = modernRequest("tools/call", { name, arguments: args });
  const headers = { ...POST_HEADERS, authorization: `Bearer ${endpoint.token}`, ...own };
  const start = performance.now();
  const call = async () => {
    const { body } = await pool.request({ path, method: "POST", headers, body: JSON.stringify(message) });
    // A call that has been quiet for 15 seconds is answered in an event stream, as its last event.
    const { result, error } = JSON.parse((await body.text()).split("\ndata: ").at(-1));
    return {
      ok: Boolean(result && !result.isError),
      text: error?.message ?? textOf(result),
      ms: performance.now() - start,
    };
  };
  return Promise.all(Array.from({ length: count }, call)).finally(() => pool.close());
}

/** Publishes a server with no limit on its rate. */
export async function publishUnlimited(studio, definition, settings = {}) {
  const server = await createServer(studio, definition);
  await server.must("PATCH", "/settings", { callsPerMinute: 0, ...settings });
  return { ...server, live: await server.publish() };
}

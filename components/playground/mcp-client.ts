import { Client, type JSONRPCMessage, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { parseTemplate } from "url-template";
import type { ItemRow } from "@/components/workbench/item-edits";
import type { JsonObject } from "@/runtime/definition/json";
import { limits } from "@/runtime/definition/limits";

export interface WireMessage {
  direction: "sent" | "received";
  message: JSONRPCMessage;
}

export interface Exchange {
  result?: JsonObject;
  error?: string;
  durationMs: number;
  wire: WireMessage[];
  /** Its entry in the call log, which has the console output and the stack. */
  callId?: string;
}

function recordingTransport(url: URL, exchange: Exchange): StreamableHTTPClientTransport {
  const transport = new StreamableHTTPClientTransport(url, {
    async fetch(input, init) {
      if (typeof init?.body === "string") exchange.wire.push({ direction: "sent", message: JSON.parse(init.body) });
      const response = await fetch(input, init);
      exchange.callId = response.headers.get("mortise-call-id") ?? exchange.callId;
      return response;
    },
  });
  // The client replaces and chains `onmessage` as it connects, so each handler that it sets is wrapped.
  let handler: typeof transport.onmessage;
  return Object.defineProperty(transport, "onmessage", {
    get: () => handler,
    set(next: typeof transport.onmessage) {
      handler = (message) => {
        if (!exchange.wire.some((seen) => seen.message === message))
          exchange.wire.push({ direction: "received", message });
        next?.(message);
      };
    },
  });
}

function invoke(client: Client, { kind, body }: ItemRow, args: JsonObject, signal: AbortSignal): Promise<JsonObject> {
  // The server enforces its own limit, and says so better than a client that gives up.
  const options = { signal, timeout: limits.maxTimeoutMs + 60_000 };
  if (kind === "tools") return client.callTool({ name: body.name, arguments: args }, options);
  if (kind === "prompts")
    return client.getPrompt({ name: body.name, arguments: args as Record<string, string> }, options);
  const uri = body.uri ?? parseTemplate(body.uriTemplate ?? "").expand(args as Record<string, string>);
  return client.readResource({ uri }, { ...options, cacheMode: "bypass" });
}

/** Runs one item through the official client, over Streamable HTTP, as any host would. */
export async function callItem(
  endpoint: string,
  row: ItemRow,
  args: JsonObject,
  signal: AbortSignal,
): Promise<Exchange> {
  const exchange: Exchange = { durationMs: 0, wire: [] };
  const client = new Client(
    { name: "mortise-playground", version: "1.0.0" },
    { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  );
  let started = performance.now();
  try {
    await client.connect(recordingTransport(new URL(endpoint, location.origin), exchange), { signal });
    started = performance.now();
    exchange.result = await invoke(client, row, args, signal);
  } catch (error) {
    // A refusal of the connection itself comes wrapped in the client's talk of version negotiation.
    const last = exchange.wire.at(-1)?.message;
    exchange.error = signal.aborted
      ? "You cancelled the call."
      : last && "error" in last
        ? last.error.message
        : (error as Error).message;
  }
  exchange.durationMs = performance.now() - started;
  await client.close();
  return exchange;
}

import {
  Client,
  type JSONRPCMessage,
  LOG_LEVEL_META_KEY,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { parseTemplate } from "url-template";
import { signedOut } from "@/components/api/client";
import type { ItemRow } from "@/components/draft/edits";
import type { JsonObject } from "@/runtime/definition/json";
import { limits } from "@/runtime/definition/limits";
import { APPS_EXTENSION, VIEW_MIME_TYPE } from "@/runtime/definition/views";
import type { SentCall } from "./curl-command";
import { callAndPoll, callAsTask } from "./task-client";

export const REVISIONS = ["2026-07-28", "2025-11-25"] as const;

/** What the playground talks to, and as which kind of client. */
export interface Target {
  endpoint: string;
  revision: (typeof REVISIONS)[number];
  runAs?: { email?: string; groups: string[] };
}

export interface WireMessage {
  direction: "sent" | "received";
  message: JSONRPCMessage;
}

export const QUESTION_METHODS = ["elicitation/create", "sampling/createMessage", "roots/list"] as const;

export interface CallListener {
  signal: AbortSignal;
  onMessage(message: WireMessage): void;
  /** Each round of a call has an entry in the call log, which has its console output and stack. */
  onCallId(id: string): void;
  /** The request that makes the call, or its next round. */
  onCall(call: SentCall): void;
  onConnected(): void;
  onTask(id: string): void;
  ask(method: (typeof QUESTION_METHODS)[number], params: JsonObject): Promise<JsonObject>;
}

function transportTo({ endpoint, runAs }: Target, listener?: Partial<CallListener>): StreamableHTTPClientTransport {
  const transport = new StreamableHTTPClientTransport(new URL(endpoint, location.origin), {
    // The first header lets the run be saved as a test.
    requestInit: {
      headers: { "mortise-record": "1", ...(runAs && { "mortise-run-as": encodeURIComponent(JSON.stringify(runAs)) }) },
    },
    async fetch(input, init) {
      if (typeof init?.body === "string") {
        const message = JSON.parse(init.body);
        listener?.onMessage?.({ direction: "sent", message });
        if (/\/(call|read|get)$/.test(message.method))
          listener?.onCall?.({ url: String(input), headers: [...new Headers(init.headers)], body: init.body });
      }
      const response = await fetch(input, init);
      if (response.status === 401) throw signedOut();
      const callId = response.headers.get("mortise-call-id");
      if (callId) listener?.onCallId?.(callId);
      return response;
    },
  });
  // The client replaces and chains `onmessage` as it connects, so each handler that it sets is wrapped.
  const seen = new WeakSet<JSONRPCMessage>();
  let handler: typeof transport.onmessage;
  return Object.defineProperty(transport, "onmessage", {
    get: () => handler,
    set(next: typeof transport.onmessage) {
      handler = (message) => {
        if (!seen.has(message)) listener?.onMessage?.({ direction: "received", message });
        seen.add(message);
        next?.(message);
      };
    },
  });
}

/** Each use connects the official client afresh, over Streamable HTTP, as any host would. */
export async function withClient<T>(
  target: Target,
  use: (client: Client) => Promise<T>,
  listener?: Partial<CallListener>,
  tasks?: TasksClientExtension,
): Promise<T> {
  const client = new Client(
    { name: "mortise-playground", version: "1.0.0" },
    {
      versionNegotiation: { mode: target.revision === REVISIONS[0] ? { pin: target.revision } : "legacy" },
      capabilities: {
        elicitation: { form: {}, url: {} },
        sampling: {},
        roots: {},
        extensions: { [APPS_EXTENSION]: { mimeTypes: [VIEW_MIME_TYPE] } },
      },
      inputRequired: { maxRounds: 50 },
      extensions: tasks && [tasks],
    },
  );
  for (const method of QUESTION_METHODS) {
    client.setRequestHandler(method, ({ params }) => listener?.ask?.(method, params ?? {}) as never);
  }
  try {
    await client.connect(transportTo(target, listener), { signal: listener?.signal });
    listener?.onConnected?.();
    return await use(client);
  } finally {
    // A moment later, so that a cancellation can still be sent.
    setTimeout(() => void client.close(), 1_000);
  }
}

export function callItem(
  target: Target,
  { kind, body }: ItemRow,
  args: JsonObject,
  listener: CallListener,
): Promise<JsonObject> {
  // The server enforces its own limit, and says so better than a client that gives up. Progress is read off the wire.
  const options = { signal: listener.signal, timeout: 2 * limits.maxTaskMs, onprogress() {} };
  const meta = target.revision === REVISIONS[0] && { _meta: { [LOG_LEVEL_META_KEY]: "debug" } };
  const task = kind === "tools" ? body.task : undefined;
  const tasks = task && target.revision === REVISIONS[0] ? new TasksClientExtension() : undefined;
  const invoke = (client: Client): Promise<JsonObject> => {
    const { name } = body;
    if (kind === "prompts")
      return client.getPrompt({ name, arguments: args as Record<string, string>, ...meta }, options);
    if (kind === "tools") {
      // From the input schema the client learns which arguments also go in headers.
      const toolDefinition = { name, inputSchema: { ...body.inputSchema, type: "object" as const } };
      const call: Parameters<Client["callTool"]> = [
        { name, arguments: args, ...meta },
        { ...options, toolDefinition },
      ];
      if (tasks) return callAsTask(tasks, call, listener);
      return task?.poll ? callAndPoll(client, call, listener) : client.callTool(...call);
    }
    const uri = body.uri ?? parseTemplate(body.uriTemplate ?? "").expand(args as Record<string, string>);
    return client.readResource({ uri, ...meta }, { ...options, cacheMode: "bypass" });
  };
  return withClient(target, invoke, listener, tasks);
}

export async function completeArgument(
  target: Target,
  { kind, body }: ItemRow,
  name: string,
  typed: Record<string, string>,
): Promise<string[]> {
  const ref =
    kind === "resources"
      ? { type: "ref/resource" as const, uri: body.uriTemplate ?? "" }
      : { type: "ref/prompt" as const, name: body.name };
  const params = { ref, argument: { name, value: typed[name] ?? "" }, context: { arguments: typed } };
  return (await withClient(target, (client) => client.complete(params))).completion.values;
}

export type Lists = Record<"tools" | "resources" | "resourceTemplates" | "prompts", JsonObject[]> & {
  instructions: string | undefined;
};

export function listEverything(endpoint: string): Promise<Lists> {
  return withClient({ endpoint, revision: REVISIONS[0] }, async (client) => ({
    instructions: client.getInstructions(),
    tools: (await client.listTools()).tools,
    resources: (await client.listResources()).resources,
    resourceTemplates: (await client.listResourceTemplates()).resourceTemplates,
    prompts: (await client.listPrompts()).prompts,
  }));
}

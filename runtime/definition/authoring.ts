// What authors write against. The editor loads this file as it is, so it holds only types and imports nothing.

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json | undefined };

export type LoggingLevel = "debug" | "info" | "notice" | "warning" | "error" | "critical" | "alert" | "emergency";

export interface Caller {
  /** "local" in an exported server. */
  type: "user" | "key" | "anonymous" | "local";
  id: string;
  name?: string;
}

export interface ClientCapabilities {
  elicitation?: { form?: object; url?: object };
  sampling?: { tools?: object };
  roots?: object;
  [capability: string]: unknown;
}

interface Annotated {
  annotations?: { audience?: ("user" | "assistant")[]; priority?: number; lastModified?: string };
  _meta?: Record<string, unknown>;
}

export type ResourceContents = { uri: string; mimeType?: string } & ({ text: string } | { blob: string });

export type Content = Annotated &
  (
    | { type: "text"; text: string }
    | { type: "image" | "audio" /** Base64. */; data: string; mimeType: string }
    | { type: "resource"; resource: ResourceContents }
    | { type: "resource_link"; uri: string; name: string; title?: string; description?: string; mimeType?: string }
  );

export interface Message {
  role: "user" | "assistant";
  /** A string is short for one text block. */
  content: string | Content;
}

export type McpResult = { _meta?: Record<string, unknown> } & (
  | { content?: Content[]; structuredContent?: unknown; isError?: boolean }
  | { contents: ResourceContents[] }
  | { description?: string; messages: { role: "user" | "assistant"; content: Content }[] }
);

/** Made by `ctx.result()`. */
export interface Result {
  readonly mcpResult: McpResult;
}

export interface Context<Env> {
  /** The server's settings and secrets. */
  env: Env;
  /** Aborts when the client cancels or the time limit passes. Give it to `fetch`. */
  signal: AbortSignal;
  caller: Caller;
  client: { protocolVersion: string; capabilities: ClientCapabilities };
  /** Return this to send exactly that MCP result. */
  result(result: McpResult): Result;
  /** Reaches the client if it asked for progress. */
  progress(done: number, total?: number, message?: string): void;
  /** A log message for the client. `console.log` goes to the call log instead. */
  log(level: LoggingLevel, data: Json): void;
  /** Tells clients that are listening. */
  notify: {
    resourceUpdated(uri: string): void;
    listChanged(list: "tools" | "resources" | "prompts"): void;
  };
}

export type PromptReturn = string | Message[];

export type Handler<Args, Env, Value> = (args: Args, ctx: Context<Env>) => Value | Result | Promise<Value | Result>;

import type { HttpPaging, HttpRequest } from "./authoring";
import type { JsonObject } from "./json";

export interface CodeHandler {
  type: "code";
  file: string;
}
export interface TextHandler {
  type: "text";
  text: string;
  /** Only a skill's file has it. The text is no template. */
  verbatim?: true;
}
export interface BlobHandler {
  type: "blob";
  base64: string;
}
export interface PromptMessage {
  role: "user" | "assistant";
  text?: string;
  /** The URI of one of this server's resources. */
  resource?: string;
}
export interface MessagesHandler {
  type: "messages";
  messages: PromptMessage[];
}
export const ARRAY_STYLES = ["repeat", "indexed", "comma", "space", "pipe"] as const;
export type ArrayStyle = (typeof ARRAY_STYLES)[number];
/** One style for every list in a query or a form, or one for each key. */
export type ArrayStyles = ArrayStyle | Record<string, ArrayStyle>;

export const BODY_TYPES = ["json", "form", "multipart", "text", "ndjson", "file"] as const;

/** The strings in `url`, `path`, `query`, `headers`, `cookies` and `body` are templates. */
export interface HttpHandler extends HttpRequest {
  type: "http";
  method: string;
  paging?: HttpPaging;
  waitUntil?: WaitUntil;
}

/** How to wait for a job that the handler's request starts. All but `url` and `everyMs` is JMESPath over each answer. */
export interface WaitUntil {
  condition: string;
  /** Where to ask. Each {expression} in its path is read from the first answer. */
  url?: string;
  everyMs?: number;
  progress?: string;
}

export type Auth =
  | { type: "bearer"; token: string }
  | { type: "basic"; username: string; password?: string }
  | { type: "apiKey"; name: string; value: string; in?: "header" | "query" }
  | {
      type: "clientCredentials";
      tokenUrl: string;
      clientId: string;
      clientSecret: string;
      scope?: string;
      credentialsIn?: "header" | "body";
      /** Further fields of the token request, such as `audience`. */
      fields?: JsonObject;
    };

/** What an API's `http` or `mcp` handlers share. */
export interface Api {
  baseUrl: string;
  headers?: JsonObject;
  auth?: Auth;
  arrays?: ArrayStyles;
}

export interface SqlHandler {
  type: "sql";
  /** The variable that holds the database's URL. */
  connection: string;
  query?: string;
  /** The argument that holds a statement written by the model. */
  queryFrom?: string;
  write?: boolean;
  maxRows?: number;
  /** A page has as many rows as the input `sizeFrom` says, and at most `maxRows`. */
  paging?: { type: "offset"; sizeFrom?: string };
  /** PostgreSQL settings for the statement's transaction. The values are templates. */
  session?: Record<string, string>;
}

/** Uses one item of the MCP server at an API's `baseUrl`. It names a `tool`, a `resource` or a `prompt`, as its own item is one. */
export interface McpHandler {
  type: "mcp";
  api: string;
  tool?: string;
  /** A URI, or a URI template that the arguments fill. */
  resource?: string;
  prompt?: string;
  /** For the inputs that have another name here: this item's name for each, by that server's. */
  inputs?: Record<string, string>;
  select?: string;
  /** Only an import's own probe has it. It gives all that the server lists. */
  lists?: true;
}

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

/** A form has no nesting: each field is text, a number, a boolean, a choice or a list of choices. */
export interface FormSchema {
  type?: "object";
  properties?: Record<
    string,
    { type: "string" | "number" | "integer" | "boolean" | "array"; [keyword: string]: unknown }
  >;
  required?: readonly string[];
}

type FieldValue<Field> = Field extends { enum: readonly (infer Choice)[] }
  ? Choice
  : Field extends { type: "string" }
    ? string
    : Field extends { type: "boolean" }
      ? boolean
      : Field extends { type: "array" }
        ? string[]
        : number;

type RequiredIn<Schema> = Schema extends { required: readonly (infer Name)[] } ? Name : never;

export type FormContent<Schema extends FormSchema> = {
  [Name in keyof Schema["properties"]]:
    | FieldValue<Schema["properties"][Name]>
    | (Name extends RequiredIn<Schema> ? never : undefined);
};

interface Keyed {
  /** Names the question. Without one it is known by its words, so those must be the same in every run. */
  key?: string;
}

/** Never ask for a password or a token in a form. Send the person to a URL instead. */
export interface FormQuestion<Schema extends FormSchema = FormSchema> extends Keyed {
  message: string;
  schema: Schema;
}

export interface UrlQuestion extends Keyed {
  message: string;
  url: string;
}

export type Answer<Content> =
  { action: "accept"; content: Content } | { action: "decline" | "cancel"; content?: undefined };

export interface SampleRequest extends Keyed {
  /** Short for one last user message. */
  prompt?: string;
  messages?: { role: "user" | "assistant"; content: string | object }[];
  systemPrompt?: string;
  /** 1,000 unless given. */
  maxTokens?: number;
  temperature?: number;
  stopSequences?: string[];
  modelPreferences?: object;
  tools?: object[];
  toolChoice?: object;
}

export interface Sample {
  /** The text blocks of `content`, joined. */
  text: string;
  content: Content | Content[];
  role: "user" | "assistant";
  model: string;
  stopReason?: string;
}

/** Durable, and shared by all callers. The draft and the live version each have their own. */
export interface Store {
  get<T = Json>(key: string): Promise<T | undefined>;
  set(key: string, value: Json | object, options?: { ttlSeconds?: number }): Promise<void>;
  /**
   * Atomic: two calls at once lose nothing. `change` may run again, so it should only compute. Name the value's type:
   * `ctx.store.update<number>("visits", (old = 0) => old + 1)`.
   */
  update<T = Json>(key: string, change: (old: NoInfer<T> | undefined) => NoInfer<T>): Promise<T>;
  delete(key: string): Promise<void>;
  /** 100 entries at a time, in the order of their keys. */
  list<T = Json>(options?: {
    prefix?: string;
    cursor?: string;
  }): Promise<{ entries: { key: string; value: T }[]; cursor?: string }>;
}

type ListStyle = "repeat" | "indexed" | "comma" | "space" | "pipe";

/** The fields of an HTTP handler, as plain values. What is undefined is left out. */
export interface HttpRequest {
  /** One of the server's APIs, whose base URL, headers and sign-in are then used. */
  api?: string;
  /** GET unless given. */
  method?: string;
  /** Pass each value in it through `segment` or `encode`. */
  url: string;
  query?: Record<string, unknown>;
  headers?: Record<string, unknown>;
  body?: unknown;
  bodyType?: "json" | "form" | "multipart" | "text";
  arrays?: ListStyle | Record<string, ListStyle>;
  /** JMESPath. */
  select?: string;
  errorWhen?: string;
}

export interface Http {
  /** Does what an HTTP handler does: signs in, retries, and gives JSON, text or a Blob. A status that is not 2xx throws. */
  request<T = Json>(request: HttpRequest): Promise<T>;
  /** Encodes one segment of a path. A value that is absent, empty, "." or ".." is refused, under `name`. */
  segment(value: unknown, name?: string): string;
  /** Encodes a value in a URL's query. */
  encode(value: unknown): string;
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
  /**
   * Asks the person. The handler starts again from the top once they answer, so put any side effect that comes before a
   * question in `once`. A client that cannot ask gives an error whose `code` is "unsupported".
   */
  elicit<const Schema extends FormSchema>(question: FormQuestion<Schema>): Promise<Answer<FormContent<Schema>>>;
  elicit(question: UrlQuestion): Promise<Answer<undefined>>;
  /** Asks the client's model. It restarts the handler as `elicit` does. */
  sample(request: SampleRequest | string): Promise<Sample>;
  /** Asks which folders the client is working in. It restarts the handler as `elicit` does. */
  roots(options?: Keyed): Promise<{ roots: { uri: string; name?: string }[] }>;
  /** Runs `work` once in a call, however often the handler restarts. Its value must be JSON. */
  once<T extends Json>(key: string, work: () => T | Promise<T>): Promise<T>;
  once(key: string, work: () => void): Promise<void>;
  store: Store;
  http: Http;
  /** Tells clients that are listening. */
  notify: {
    resourceUpdated(uri: string): void;
    listChanged(list: "tools" | "resources" | "prompts"): void;
  };
}

export type PromptReturn = string | Message[];

export type Handler<Args, Env, Value> = (args: Args, ctx: Context<Env>) => Value | Result | Promise<Value | Result>;

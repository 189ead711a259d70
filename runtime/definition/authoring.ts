// What authors write against. The editor loads this file as it is, so it holds only types and imports nothing.

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json | undefined };

export type LoggingLevel = "debug" | "info" | "notice" | "warning" | "error" | "critical" | "alert" | "emergency";

export interface Caller {
  /** "local" in an exported server. */
  type: "user" | "key" | "anonymous" | "local";
  id: string;
  name?: string;
  /** A person's email, if an admin or the sign-in provider has verified it. */
  email?: string;
  /** A person's groups. */
  groups?: string[];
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

/** One of OpenAPI's styles, with a * where it explodes, or else a media type such as "application/json". */
export type Style =
  | `${"simple" | "label" | "matrix" | "form"}${"" | "*"}`
  | `${"space" | "pipe" | "tab"}Delimited`
  | "deepObject"
  | "reserved"
  | `${string}/${string}`;

/** How an API gives its next page. `query` is the key that chooses a page, and the other texts are JMESPath. */
export type HttpPaging =
  | { type: "link"; next?: string; query?: string }
  | { type: "cursor"; query: string; in?: "query" | "body"; next: string; more?: string }
  | { type: "page" | "offset"; query: string; in?: "query" | "body"; start?: number; items?: string; total?: string };

export interface Page<Result> {
  result: Result;
  /** It is absent on the last page. */
  nextCursor?: string;
}

/** The fields of an HTTP handler, as plain values. What is undefined is left out. */
export interface HttpRequest {
  /** One of the server's APIs, whose base URL, headers and sign-in are then used. */
  api?: string;
  /** GET unless given. */
  method?: string;
  /** Pass each value in it through `segment` or `encode`, or write {name} and give the value in `path`. */
  url: string;
  path?: Record<string, unknown>;
  query?: Record<string, unknown>;
  headers?: Record<string, unknown>;
  cookies?: Record<string, unknown>;
  /** A file input, a File or a Blob can be a multipart field or the whole body. */
  body?: unknown;
  bodyType?: "json" | "form" | "multipart" | "text" | "ndjson" | "file";
  /** No body is sent if all its fields are absent. Otherwise it needs those that are named here. */
  optionalBody?: { required?: string[] };
  arrays?: ListStyle | Record<string, ListStyle>;
  styles?: { [Place in "path" | "query" | "headers" | "cookies" | "body"]?: Record<string, Style> };
  /** JMESPath. */
  select?: string;
  errorWhen?: string;
  /** A decimal that would be rounded comes as a string. */
  exactNumbers?: boolean;
}

export interface HttpResponse<Body> {
  status: number;
  /** The status is 2xx. */
  ok: boolean;
  /** The names are in lower case. */
  headers: Record<string, string>;
  /** It is null if there is none. */
  body: Body;
}

export interface Http {
  /** Gives one page. Pass its `nextCursor` back as `cursor`, with the same request, for the next. */
  request<T = Json>(request: HttpRequest & { paging: HttpPaging; cursor?: string }): Promise<Page<T>>;
  /** Does what an HTTP handler does: signs in, retries, and gives JSON, text or a Blob. A status that is not 2xx throws. */
  request<T = Json>(request: HttpRequest): Promise<T>;
  /** Does the same and gives the status and the headers too. No status makes it throw. */
  response<T = Json>(request: HttpRequest): Promise<HttpResponse<T>>;
  /** Encodes one segment of a path. A value that is absent, empty, "." or ".." is refused, under `name`. */
  segment(value: unknown, name?: string): string;
  /** Encodes a value in a URL's query. */
  encode(value: unknown): string;
}

export interface SqlResult<Row = Record<string, Json>> {
  rows: Row[];
  /** The rows that are returned, or that a write changed. */
  rowCount: number;
  truncated: boolean;
}

/** For each tool, by its name: what it takes, and what it gives. */
export type Callable = Record<string, { args: unknown; value: unknown }>;

export interface Context<Env, Tools = Callable> {
  /** The server's settings and secrets. A locked or personal one is a stand-in, which works in `fetch` and `http`. */
  env: Env;
  /** Aborts when the client cancels or the time limit passes. Give it to `fetch`. */
  signal: AbortSignal;
  caller: Caller;
  /**
   * Gives what {{@caller.email}} and the like give. It refuses the call if the caller has no such value, and keeps the
   * call's arguments and result out of the log. An empty list of groups is refused too, unless `orEmpty` is set.
   */
  requireCaller<Field extends "id" | "email" | "groups">(
    field: Field,
    options?: { orEmpty: boolean },
  ): NonNullable<Caller[Field]>;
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
  /**
   * In a tool that runs in the background and asks first, the call becomes a task here. The handler starts again from the
   * top, as it does after a question. Anywhere else it does nothing.
   */
  startTask(): Promise<void>;
  store: Store;
  http: Http;
  /** Runs another tool of this server, hidden or not, as the same caller. It gives the tool's value, or throws its error. */
  call<Name extends keyof Tools & string>(
    name: Name,
    ...args: Tools[Name] extends { args: infer Args }
      ? Record<never, never> extends Args
        ? [args?: Args]
        : [args: Args]
      : never
  ): Promise<Tools[Name] extends { value: infer Value } ? Value : never>;
  /**
   * Runs one statement as an SQL handler does, read-only unless `write` is set. `connection` names the variable that holds
   * the database's URL, and each :name in the query is bound to that member of `values`. `session` holds PostgreSQL
   * settings for that one transaction.
   */
  sql<Row = Record<string, Json>>(
    connection: keyof Env & string,
    query: string,
    values?: Record<string, unknown>,
    options?: { write?: boolean; maxRows?: number; session?: Record<string, Json> },
  ): Promise<SqlResult<Row>>;
  /** Tells clients that are listening. */
  notify: {
    resourceUpdated(uri: string): void;
    listChanged(list: "tools" | "resources" | "prompts"): void;
  };
}

export type PromptReturn = string | Message[];

export type Handler<Args, Env, Value, Tools = Callable> = (
  args: Args,
  ctx: Context<Env, Tools>,
) => Value | Result | Promise<Value | Result>;

/** What a view can ask of its host. */
export interface ViewHost<Tools = Callable> {
  /** Runs one of this server's tools, and gives its value or throws its error. The host may ask the person first. */
  callTool<Name extends keyof Tools & string>(
    name: Name,
    args?: Tools[Name] extends { args: infer Args } ? Args : never,
  ): Promise<Tools[Name] extends { value: infer Value } ? Value : never>;
  openLink(url: string): void;
}

export interface ViewProps<Args, Value, Tools = Callable> extends ViewHost<Tools> {
  /** The tool's value. */
  result: Value;
  args: Args;
  theme: "light" | "dark";
}

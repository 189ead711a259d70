import type { Eval } from "./evals";
import type {
  Api,
  BlobHandler,
  CodeHandler,
  HttpHandler,
  McpHandler,
  MessagesHandler,
  SqlHandler,
  TextHandler,
} from "./handler-types";
import type { JsonObject } from "./json";
import type { View } from "./views";

export * from "./handler-types";

export const FORMAT = 1;

/** A definition that travels as one file has its lockfile under this key. A studio takes it out when it saves the definition. */
export const LOCKFILE_KEY = "x-mortise-lockfile";

export type JsonSchema = JsonObject;

/** The only place where the studio puts a locked value. With neither `header` nor `query`, the header is Authorization. */
export interface Lock {
  /** Each means HTTPS, unless it is written with http://. */
  hosts: string[];
  header?: string;
  query?: string;
}

/** How a person gets their value by signing in to the upstream. */
export interface PersonalOAuth {
  authorizeUrl: string;
  tokenUrl: string;
  clientId: string;
  /** The name of a secret that is locked to the host of `tokenUrl`. */
  clientSecret?: string;
  scope?: string;
  resource?: string;
}

export interface Personal extends Lock {
  /** With `discover`, the MCP server that gets the value says where people sign in. */
  oauth?: PersonalOAuth | { discover: true };
}

/** The sign-in that an author has set up by hand, if there is one. */
export const givenOAuth = (personal: Personal | undefined): PersonalOAuth | undefined =>
  personal?.oauth && "tokenUrl" in personal.oauth ? personal.oauth : undefined;

export const isDiscovered = (personal: Personal | undefined): boolean =>
  Boolean(personal?.oauth && !givenOAuth(personal));

export interface EnvVariable {
  name: string;
  description?: string;
  secret?: boolean;
  default?: string;
  optional?: boolean;
  /** Each person has their own value, which is always locked. In an export it is an ordinary secret. */
  personal?: Personal;
}

export const isSecret = ({ secret, personal }: EnvVariable): boolean => Boolean(secret || personal);

export interface Icon {
  src: string;
  mimeType?: string;
  sizes?: string[];
  theme?: "light" | "dark";
}

/** How long a client may keep an answer, and whether it may share it between people. */
export interface CacheHint {
  ttlMs?: number;
  cacheScope?: "public" | "private";
}

/** Suggestions for a prompt's arguments or a template's variables, by name. */
export type Completions = Record<string, string[] | CodeHandler>;

interface Described {
  name: string;
  title?: string;
  description?: string;
  icons?: Icon[];
  _meta?: JsonObject;
  /** Kept in the definition, but not built, checked or served. */
  disabled?: boolean;
  /** Clients can neither list nor use it. The server's own handlers can. */
  hidden?: boolean;
  /** Only people in one of these can list or use it. An export ignores this. */
  groups?: string[];
  /** Only an item that Mortise adds has it. A key that names one of these tools may use this item too. */
  comesWith?: string[];
}

/** How a tool runs in the background. */
export interface TaskOptions {
  /** A client that cannot take a task is refused, and does not wait. */
  required?: boolean;
  /** Such a client gets an id, and asks check_background_task. */
  poll?: boolean;
  /** It runs again after a crash, and `ctx.once` remembers its steps. */
  resume?: boolean;
  /** The handler begins within the call, and becomes a task at `ctx.startTask()`. */
  askFirst?: boolean;
}

export interface Tool extends Described {
  inputSchema?: JsonSchema;
  outputSchema?: JsonSchema;
  annotations?: JsonObject;
  confirm?: string;
  /** Former names, which still work and are not listed. Hosts cache lists, and keep calling by an old name. */
  aliases?: string[];
  /** The values of inputs that the model does not choose. A string is a template over the variables. */
  fixed?: JsonObject;
  /** In place of the server's time limit. */
  timeoutMs?: number;
  task?: TaskOptions;
  view?: View;
  /** It stays in the list of a server that has `toolSearch`. */
  alwaysListed?: boolean;
  /** The 2025-11-25 revision lists it with a tool. It is kept and has no effect, since `task` decides here. */
  execution?: JsonObject;
  handler: CodeHandler | TextHandler | HttpHandler | SqlHandler | McpHandler;
}

export interface Resource extends Described {
  uri?: string;
  uriTemplate?: string;
  mimeType?: string;
  size?: number;
  /** Only a skill's file has it. Clients can read it, and find it through its skill and not in the list. */
  unlisted?: true;
  cache?: CacheHint;
  completions?: Completions;
  annotations?: JsonObject;
  handler: CodeHandler | TextHandler | BlobHandler | HttpHandler | SqlHandler | McpHandler;
}

export interface PromptArgument {
  name: string;
  title?: string;
  description?: string;
  required?: boolean;
}

export interface Prompt extends Described {
  arguments?: PromptArgument[];
  completions?: Completions;
  handler: CodeHandler | MessagesHandler | McpHandler;
}

export interface Definition {
  format: typeof FORMAT;
  name: string;
  version?: string;
  title?: string;
  description?: string;
  instructions?: string;
  icons?: Icon[];
  /** For the lists. */
  cache?: CacheHint;
  /** Clients find its tools by searching, and are listed only a few. */
  toolSearch?: boolean;
  env?: EnvVariable[];
  allowedHosts?: string[];
  apis?: Record<string, Api>;
  dependencies?: Record<string, string>;
  package?: { name?: string; license?: string };
  tools?: Tool[];
  resources?: Resource[];
  prompts?: Prompt[];
  /** Folders of `files`, each of which holds a SKILL.md. */
  skills?: { folder: string }[];
  tests?: JsonObject[];
  evals?: Eval[];
  files?: Record<string, string>;
}

/** A definition as a runtime gets it: without its files, tests and evals, and with the items that its extensions add. */
export interface ServedDefinition extends Definition {
  /** What it declares in its capabilities. */
  extensions?: Record<string, Record<string, boolean>>;
  skillEntries?: SkillEntry[];
}

/** A skill as the protocol lists it. */
export interface SkillEntry {
  uri: string;
  frontmatter: JsonObject;
  resources: { uri: string; digest: string; size: number }[];
}

export interface ItemOf {
  tools: Tool;
  resources: Resource;
  prompts: Prompt;
}
export type ItemList = keyof ItemOf;
export type Item = ItemOf[ItemList];
export type Handler = Item["handler"];

export const ITEM_LISTS = ["tools", "resources", "prompts"] as const satisfies readonly ItemList[];

export const ITEM_NOUNS = { tools: "tool", resources: "resource", prompts: "prompt" } as const;

export function itemsOf(definition: Definition): { list: ItemList; index: number; item: Item }[] {
  return ITEM_LISTS.flatMap((list) => (definition[list] ?? []).map((item, index) => ({ list, index, item })));
}

export function servedItems(definition: Definition): ReturnType<typeof itemsOf> {
  return itemsOf(definition).filter(({ item }) => !item.disabled);
}

function withItems(definition: Definition, keep: (item: Item) => boolean): Definition {
  return { ...definition, ...Object.fromEntries(ITEM_LISTS.map((list) => [list, definition[list]?.filter(keep)])) };
}

export const withoutDisabled = (definition: Definition): Definition => withItems(definition, (item) => !item.disabled);

export const isListed = ({ disabled, hidden }: Item): boolean => !disabled && !hidden;

/** The definition with only the items that clients meet. */
export const onlyListed = (definition: Definition): Definition => withItems(definition, isListed);

export const hasTasks = ({ tools = [] }: Definition): boolean => tools.some(({ task, disabled }) => task && !disabled);

/** Its export needs the larger runtime. */
export const needsExtras = (definition: Definition): boolean => hasTasks(definition) || definition.toolSearch === true;

export const wrapsMcp = (definition: Definition): boolean =>
  servedItems(definition).some(({ item }) => item.handler.type === "mcp");

export function completionsOf(item: Item): [name: string, source: Completions[string]][] {
  return Object.entries((item as Prompt).completions ?? {});
}

/** The files whose default export the runtime calls. */
export function handlerFiles(definition: Definition): string[] {
  const handlers = servedItems(definition).flatMap(({ item }) => [
    item.handler,
    ...completionsOf(item).map(([, source]) => source),
  ]);
  return [
    ...new Set(
      handlers.flatMap((handler) => (!Array.isArray(handler) && handler.type === "code" ? [handler.file] : [])),
    ),
  ];
}

/** The variables that `sql` handlers connect by. */
export function connectionsOf(definition: Definition): string[] {
  return [
    ...new Set(
      itemsOf(definition).flatMap(({ item: { handler } }) => (handler.type === "sql" ? [handler.connection] : [])),
    ),
  ];
}

/** Whether code may call `ctx.sql`. A wrong yes costs only the bytes of a driver. */
export const mayCallSql = (code: string): boolean => /\.sql\b(?!["'])|[{,]\s*sql\s*[,}:]/.test(code);

export const needsSqlDrivers = (definition: Definition): boolean =>
  connectionsOf(definition).length > 0 || Object.values(definition.files ?? {}).some(mayCallSql);

/** The variables of the connections on which the model writes statements. */
export const modelsConnections = (definition: Definition): string[] =>
  servedItems(definition).flatMap(({ item: { handler } }) =>
    handler.type === "sql" && handler.queryFrom !== undefined ? [handler.connection] : [],
  );

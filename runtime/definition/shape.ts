import * as z from "zod";
import { HOST_HINT, parseAllowedHost } from "./hosts";
import { envNameFault, filePathFault, labelFault, type NameRule, serverNameFault, toolNameFault } from "./names";
import { ARRAY_STYLES, FORMAT } from "./types";

export function ruled(fault: NameRule): z.ZodString {
  return z.string().superRefine((value, context) => {
    const message = fault(value);
    if (message) context.addIssue({ code: "custom", message });
  });
}

export const allowedHost = ruled((host) => (parseAllowedHost(host) ? undefined : HOST_HINT));

const text = z.string().optional();
const flag = z.boolean().optional();
const free = z.record(z.string(), z.unknown());
const arrayStyle = z.enum(ARRAY_STYLES);
const arrays = z.union([arrayStyle, z.record(z.string(), arrayStyle)]).optional();

const icons = z
  .array(
    z.strictObject({
      src: z.string(),
      mimeType: text,
      sizes: z.array(z.string()).optional(),
      theme: z.enum(["light", "dark"]).optional(),
    }),
  )
  .optional();

const codeHandler = z.strictObject({ type: z.literal("code"), file: ruled(filePathFault) });
const textHandler = z.strictObject({ type: z.literal("text"), text: z.string() });
const blobHandler = z.strictObject({ type: z.literal("blob"), base64: z.base64() });
const httpHandler = z.strictObject({
  type: z.literal("http"),
  api: text,
  method: z.string(),
  url: z.string(),
  query: free.optional(),
  headers: free.optional(),
  body: z.unknown().optional(),
  bodyType: z.enum(["json", "form", "multipart", "text"]).optional(),
  arrays,
  select: text,
  errorWhen: text,
});
const sqlHandler = z.strictObject({
  type: z.literal("sql"),
  connection: z.string(),
  query: text,
  queryFrom: text,
  write: flag,
  maxRows: z.int().positive().optional(),
});
const messagesHandler = z.strictObject({
  type: z.literal("messages"),
  messages: z.array(z.strictObject({ role: z.enum(["user", "assistant"]), text, resource: text })),
});

const cache = z
  .strictObject({ ttlMs: z.int().nonnegative().optional(), cacheScope: z.enum(["public", "private"]).optional() })
  .optional();
const completions = z
  .record(
    z.string(),
    z.union([z.array(z.string()), codeHandler], 'Give a list of texts, or {"type": "code", "file": …}.'),
  )
  .optional();

const described = { title: text, description: text, icons, _meta: free.optional(), disabled: flag };

const tool = z.strictObject({
  name: ruled(toolNameFault),
  ...described,
  inputSchema: free.optional(),
  outputSchema: free.optional(),
  annotations: free.optional(),
  confirm: text,
  aliases: z.array(ruled(toolNameFault)).max(100).optional(),
  handler: z.discriminatedUnion("type", [codeHandler, textHandler, httpHandler, sqlHandler]),
});

const resource = z.strictObject({
  name: ruled(labelFault),
  ...described,
  uri: text,
  uriTemplate: text,
  mimeType: text,
  size: z.int().nonnegative().optional(),
  cache,
  completions,
  annotations: free.optional(),
  handler: z.discriminatedUnion("type", [codeHandler, textHandler, blobHandler, httpHandler, sqlHandler]),
});

const prompt = z.strictObject({
  name: ruled(labelFault),
  ...described,
  arguments: z
    .array(z.strictObject({ name: ruled(labelFault), title: text, description: text, required: flag }))
    .optional(),
  completions,
  handler: z.discriminatedUnion("type", [codeHandler, messagesHandler]),
});

const auth = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("bearer"), token: z.string() }),
  z.strictObject({ type: z.literal("basic"), username: z.string(), password: text }),
  z.strictObject({
    type: z.literal("apiKey"),
    name: z.string(),
    value: z.string(),
    in: z.enum(["header", "query"]).optional(),
  }),
  z.strictObject({
    type: z.literal("clientCredentials"),
    tokenUrl: z.string(),
    clientId: z.string(),
    clientSecret: z.string(),
    scope: text,
    credentialsIn: z.enum(["header", "body"]).optional(),
  }),
]);

const api = z.strictObject({
  baseUrl: z.string(),
  headers: free.optional(),
  auth: auth.optional(),
  arrays,
});

/** The shape of each value on its own. Rules that relate two values are in relations.ts. */
export const definitionShape = z.strictObject({
  format: z.literal(FORMAT),
  name: ruled(serverNameFault),
  version: text,
  title: text,
  description: text,
  instructions: text,
  cache,
  icons,
  env: z
    .array(
      z.strictObject({ name: ruled(envNameFault), description: text, secret: flag, default: text, optional: flag }),
    )
    .optional(),
  allowedHosts: z.array(allowedHost).max(200).optional(),
  apis: z.record(z.string(), api).optional(),
  dependencies: z.record(z.string(), z.string()).optional(),
  package: z.strictObject({ name: text, license: text }).optional(),
  tools: z.array(tool).optional(),
  resources: z.array(resource).optional(),
  prompts: z.array(prompt).optional(),
  tests: z.array(free).optional(),
  files: z.record(z.string(), z.string()).optional(),
});

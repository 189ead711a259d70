import * as z from "zod";
import { evalShape, MOST_EVALS } from "../definition/evals";
import { allowedHost, arrays, flag, free, ruled, text } from "../definition/field-shapes";
import { limits } from "../definition/limits";
import { personalShape } from "../definition/locks";
import {
  envNameFault,
  filePathFault,
  groupNameFault,
  labelFault,
  serverNameFault,
  toolNameFault,
} from "../definition/names";
import { FORMAT, type ItemList } from "../definition/types";
import { viewShape } from "../definition/views";
import { codeKind } from "../handlers/code/kind";
import { HANDLER_KINDS } from "../handlers/kinds";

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

function handlerOf(list: ItemList): z.ZodType {
  const shapes = Object.values(HANDLER_KINDS).flatMap(({ lists, shape }) => (lists.includes(list) ? [shape] : []));
  return z.discriminatedUnion("type", shapes as [z.ZodObject]);
}

const cache = z
  .strictObject({ ttlMs: z.int().nonnegative().optional(), cacheScope: z.enum(["public", "private"]).optional() })
  .optional();
const completions = z
  .record(
    z.string(),
    z.union([z.array(z.string()), codeKind.shape], 'Give a list of texts, or {"type": "code", "file": …}.'),
  )
  .optional();

const groups = z.array(ruled(groupNameFault)).min(1, "Name a group, or leave groups out.").max(1_000).optional();
const described = {
  title: text,
  description: text,
  icons,
  _meta: free.optional(),
  disabled: flag,
  hidden: flag,
  groups,
};

const tool = z.strictObject({
  name: ruled(toolNameFault),
  ...described,
  inputSchema: free.optional(),
  outputSchema: free.optional(),
  annotations: free.optional(),
  confirm: text,
  aliases: z.array(ruled(toolNameFault)).max(100).optional(),
  fixed: free.optional(),
  timeoutMs: z.int().min(1).max(limits.maxTaskMs, "The longest time limit is 24 hours.").optional(),
  task: z.strictObject({ required: flag, poll: flag, resume: flag, askFirst: flag }).optional(),
  view: viewShape.optional(),
  alwaysListed: flag,
  execution: free.optional(),
  handler: handlerOf("tools"),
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
  handler: handlerOf("resources"),
});

const prompt = z.strictObject({
  name: ruled(labelFault),
  ...described,
  arguments: z
    .array(z.strictObject({ name: ruled(labelFault), title: text, description: text, required: flag }))
    .optional(),
  completions,
  handler: handlerOf("prompts"),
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
    fields: free.optional(),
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
  toolSearch: flag,
  cache,
  icons,
  env: z
    .array(
      z.strictObject({
        name: ruled(envNameFault),
        description: text,
        secret: flag,
        default: text,
        optional: flag,
        personal: personalShape.optional(),
      }),
    )
    .optional(),
  allowedHosts: z.array(allowedHost).max(200).optional(),
  apis: z.record(z.string(), api).optional(),
  dependencies: z.record(z.string(), z.string()).optional(),
  package: z.strictObject({ name: text, license: text }).optional(),
  tools: z.array(tool).optional(),
  resources: z.array(resource).optional(),
  prompts: z.array(prompt).optional(),
  skills: z
    .array(z.strictObject({ folder: ruled(filePathFault) }))
    .max(200)
    .optional(),
  tests: z.array(free).optional(),
  evals: z.array(evalShape).max(MOST_EVALS, "A server can have 500 evals at most.").optional(),
  files: z.record(z.string(), z.string()).optional(),
});

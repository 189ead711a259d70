import * as z from "zod";
import { text } from "../../definition/field-shapes";
import type { Issue } from "../../definition/json";
import type { Item, McpHandler } from "../../definition/types";
import { expressionFaults } from "../http/faults";
import type { HandlerKind, NamingField } from "../kind";

export const TARGET_KEYS = ["tool", "resource", "prompt"] as const;

/** The name or the address of what it uses on the other server. */
export const targetOf = ({ tool, resource, prompt }: McpHandler): string => tool ?? resource ?? prompt ?? "";

export function* mcpFaults(handler: McpHandler, noun: (typeof TARGET_KEYS)[number]): Generator<Issue> {
  if (!handler[noun]?.trim()) yield { path: `/${noun}`, message: `Name the ${noun} of the other server.` };
  for (const key of TARGET_KEYS.filter((each) => each !== noun && handler[each] !== undefined))
    yield { path: `/${key}`, message: `A ${noun} cannot use a ${key} of the other server.` };
  if (handler.select && noun !== "tool") yield { path: "/select", message: "Only a tool's result can be trimmed." };
  yield* expressionFaults("/select", handler.select);
}

/** An input that is sent under its own name is sent under that one still, once it has another. */
export function withRenamedInput<I extends Item>(item: I, from: string, to: string): I {
  if (item.handler.type !== "mcp") return item;
  const pairs = Object.entries(item.handler.inputs ?? {});
  const all = pairs.some(([, ours]) => ours === to) ? pairs : [...pairs, [from, to]];
  const inputs = Object.fromEntries(all.filter(([theirs, ours]) => theirs !== ours));
  return { ...item, handler: { ...item.handler, inputs: Object.keys(inputs).length > 0 ? inputs : undefined } };
}

export const mcpKind: HandlerKind<McpHandler> = {
  lists: ["tools", "resources", "prompts"],
  shape: z.strictObject({
    type: z.literal("mcp"),
    api: z.string(),
    tool: text,
    resource: text,
    prompt: text,
    inputs: z.record(z.string(), z.string()).optional(),
    select: text,
  }),
  names: ({ api, inputs = {} }) => [
    ["api", api, "api"],
    ...Object.entries(inputs).map(([theirs, ours]): NamingField => ["input", ours, "inputs", theirs]),
  ],
  faults: (handler, list) => mcpFaults(handler, list.slice(0, -1) as "tool"),
  run: (handler, args, context, { mcpServers }, item, uri) => mcpServers.run(handler, args, context, item, uri),
};

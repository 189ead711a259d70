import { createHash } from "node:crypto";
import { requiredOf } from "@/runtime/definition/arguments";
import { isObject, type JsonObject, pointer } from "@/runtime/definition/json";
import { MCP_ORIGIN, OPENAPI_ORIGIN, originKeyOf } from "@/runtime/definition/origin";
import type { Item, Tool } from "@/runtime/definition/types";

/** What an item was when it was imported. Its source's later changes are told from the author's by it. */
export interface Origin {
  /** Such as "GET /pets/{id}", or the name that another MCP server has for it. */
  operation: string;
  /** For tool search. */
  tags?: string[];
  /** A hash of each field, by its pointer. */
  fields: Record<string, string>;
}

/** Objects whose members are merged one by one. Any other value is taken or kept whole. */
const OPENED =
  /^(\/annotations|\/inputSchema(\/properties)?|\/handler(\/(path|query|headers|cookies|body|arrays|styles(\/\w+)?))?)?$/;
/** The tool's name and API are the author's from the start. */
const UNTRACKED = ["/name", "/handler/api", `/${OPENAPI_ORIGIN}`, `/${MCP_ORIGIN}`];
export const REQUIRED = "/inputSchema/required";

export const hashOf = (value: unknown): string | undefined =>
  value === undefined ? undefined : createHash("sha256").update(JSON.stringify(value)).digest("base64url").slice(0, 8);

/** An item's fields by pointer. Each required input is a field of its own. */
export function fieldsOf(item: Item): Map<string, unknown> {
  const fields = new Map<string, unknown>(
    requiredOf((item as Tool).inputSchema).map((name) => [REQUIRED + pointer(name), true]),
  );
  const visit = (value: unknown, path: string): void => {
    if (value === undefined || path === REQUIRED || UNTRACKED.includes(path)) return;
    if (!isObject(value) || !OPENED.test(path)) return void fields.set(path, value);
    for (const [key, member] of Object.entries(value)) visit(member, path + pointer(key));
  };
  visit(item, "");
  return fields;
}

export function withOrigin<I extends Item>(item: I, operation: string, tags: string[] = []): I {
  const fields = Object.fromEntries([...fieldsOf(item)].map(([path, value]) => [path, hashOf(value) as string]));
  const key = item.handler.type === "mcp" ? MCP_ORIGIN : OPENAPI_ORIGIN;
  return { ...item, [key]: { operation, ...(tags.length > 0 && { tags }), fields } satisfies Origin };
}

export function originOf(item: Item, key = originKeyOf(item) ?? ""): Origin | undefined {
  const { operation, fields } = Object((item as unknown as JsonObject)[key]);
  return typeof operation === "string" ? { operation, fields: Object(fields) } : undefined;
}

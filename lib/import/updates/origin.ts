import { createHash } from "node:crypto";
import { requiredOf } from "@/runtime/definition/arguments";
import { isObject, type JsonObject, pointer } from "@/runtime/definition/json";
import type { Tool } from "@/runtime/definition/types";
import { objectOf } from "./values";

export const ORIGIN = "x-openapi";

/** What a tool was when it was imported. A newer file's changes are told from the author's by it. */
export interface Origin {
  /** Such as "GET /pets/{id}". */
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
const UNTRACKED = ["/name", "/handler/api", `/${ORIGIN}`];
export const REQUIRED = "/inputSchema/required";

export const hashOf = (value: unknown): string | undefined =>
  value === undefined ? undefined : createHash("sha256").update(JSON.stringify(value)).digest("base64url").slice(0, 8);

/** A tool's fields by pointer. Each required input is a field of its own. */
export function fieldsOf(tool: Tool): Map<string, unknown> {
  const fields = new Map<string, unknown>(requiredOf(tool.inputSchema).map((name) => [REQUIRED + pointer(name), true]));
  const visit = (value: unknown, path: string): void => {
    if (value === undefined || path === REQUIRED || UNTRACKED.includes(path)) return;
    if (!isObject(value) || !OPENED.test(path)) return void fields.set(path, value);
    for (const [key, member] of Object.entries(value)) visit(member, path + pointer(key));
  };
  visit(tool, "");
  return fields;
}

export function withOrigin(tool: Tool, operation: string, tags: string[] = []): Tool {
  const fields = Object.fromEntries([...fieldsOf(tool)].map(([path, value]) => [path, hashOf(value) as string]));
  return { ...tool, [ORIGIN]: { operation, ...(tags.length > 0 && { tags }), fields } satisfies Origin } as Tool;
}

export function originOf(tool: Tool): Origin | undefined {
  const { operation, fields } = objectOf((tool as unknown as JsonObject)[ORIGIN]);
  return typeof operation === "string" ? { operation, fields: objectOf(fields) as Origin["fields"] } : undefined;
}

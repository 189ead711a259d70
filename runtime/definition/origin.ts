import type { JsonObject } from "./json";

/** An imported item keeps a record of what it was under one of these keys. An API that is an MCP server has the second too. */
export const [OPENAPI_ORIGIN, MCP_ORIGIN] = ["x-openapi", "x-mcp"] as const;

export const originKeyOf = (item: object): string | undefined =>
  [OPENAPI_ORIGIN, MCP_ORIGIN].find((key) => (item as JsonObject)[key] !== undefined);

export const withoutOrigin = <T extends object>(item: T): T => ({
  ...item,
  [OPENAPI_ORIGIN]: undefined,
  [MCP_ORIGIN]: undefined,
});

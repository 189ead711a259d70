import type { ReadResourceResult } from "@modelcontextprotocol/server";
import type * as z from "zod";
import type { Issue, JsonObject } from "../definition/json";
import type { Item, ItemList } from "../definition/types";
import type { ReferenceKind } from "../references/reference";
import type { HandlerContext } from "../server/context";
import type { Upstream } from "./http/upstream";
import type { McpServers } from "./mcp/servers";
import type { Databases } from "./sql/databases";

export type CodeFunction = (args: JsonObject, context: HandlerContext) => unknown;

/** What a running server lends its handlers. A kind imports none of it, so that the table also loads in the browser. */
export interface Services {
  upstream: Upstream;
  databases: Databases;
  mcpServers: McpServers;
  load(file: string): Promise<CodeFunction>;
  readResource(uri: string, context: HandlerContext): Promise<ReadResourceResult>;
}

/** A field that holds the name of another part of the definition or, as "sql", a query whose parameters name inputs. */
export type NamingField = [kind: ReferenceKind | "sql", value: string | undefined, ...path: string[]];

/** One page's value. `next` is JSON that says where the following page begins, if there is one. */
export interface PageAt {
  result: unknown;
  next: unknown;
}

/** All that differs between the kinds of handler. Paths are within the handler. */
export interface HandlerKind<Handler> {
  /** The lists whose items may have it. */
  lists: ItemList[];
  shape: z.ZodObject;
  /** Returns the fields that are rendered as templates. */
  templates?(handler: Handler): object;
  names?(handler: Handler): NamingField[];
  /** Finds what keeps it from running, apart from its templates and names. */
  faults?(handler: Handler, list: ItemList): Iterable<Issue>;
  /** Tells whether it is known to change data. */
  writes?(handler: Handler): boolean;
  /** It gives a whole number past 2^53 as a string, and so takes one back as a string. */
  hasLongIntegers?: true;
  /** Returns the value that a code handler would return. `uri` is the one by which a resource was asked for. */
  run(
    handler: Handler,
    args: JsonObject,
    context: HandlerContext,
    services: Services,
    item: Item,
    uri?: string,
  ): unknown;
  /** Runs a handler that has `paging`. `position` is the `next` of the page before, and is undefined for the first. */
  page?(
    handler: Handler,
    args: JsonObject,
    context: HandlerContext,
    services: Services,
    item: Item,
    position: unknown,
  ): Promise<PageAt>;
}

import * as z from "zod";
import { flag, text } from "../../definition/field-shapes";
import { scopeOf } from "../../definition/template";
import type { SqlHandler } from "../../definition/types";
import type { HandlerKind } from "../kind";
import { sqlFaults } from "./faults";

export const sqlKind: HandlerKind<SqlHandler> = {
  lists: ["tools", "resources"],
  shape: z.strictObject({
    type: z.literal("sql"),
    connection: z.string(),
    query: text,
    queryFrom: text,
    write: flag,
    maxRows: z.int().positive().optional(),
    paging: z.strictObject({ type: z.literal("offset"), sizeFrom: text }).optional(),
    session: z.record(z.string(), z.string()).optional(),
  }),
  templates: ({ session }) => ({ session }),
  names: ({ connection, queryFrom, query, paging }) => [
    ["variable", connection, "connection"],
    ["input", queryFrom, "queryFrom"],
    ["input", paging?.sizeFrom, "paging", "sizeFrom"],
    ["sql", query, "query"],
  ],
  faults: sqlFaults,
  writes: ({ write }) => write === true,
  hasLongIntegers: true,
  run: (handler, args, context, { databases }, item) =>
    databases.run(handler, { ...scopeOf(context, args), signal: context.signal, item }),
  page: (handler, args, context, { databases }, item, position) =>
    databases.page(
      handler,
      { ...scopeOf(context, args), signal: context.signal, item },
      position as number | undefined,
    ),
};

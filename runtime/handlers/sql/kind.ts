import * as z from "zod";
import { flag, text } from "../../definition/field-shapes";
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
  }),
  names: ({ connection, queryFrom, query }) => [
    ["variable", connection, "connection"],
    ["input", queryFrom, "queryFrom"],
    ["sql", query, "query"],
  ],
  faults: sqlFaults,
  writes: ({ write }) => write === true,
  hasLongIntegers: true,
  run: (handler, args, { env, signal }, { databases }) => databases.run(handler, { args, env }, signal),
};

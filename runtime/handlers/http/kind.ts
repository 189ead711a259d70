import * as z from "zod";
import { arrays, free, text } from "../../definition/field-shapes";
import type { HttpHandler } from "../../definition/types";
import type { HandlerKind } from "../kind";
import { httpFaults } from "./faults";

export const httpKind: HandlerKind<HttpHandler> = {
  lists: ["tools", "resources"],
  shape: z.strictObject({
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
  }),
  templates: ({ url, query, headers, body }) => ({ url, query, headers, body }),
  names: ({ api }) => [["api", api, "api"]],
  faults: httpFaults,
  writes: ({ method }) => /^(PUT|PATCH|DELETE)$/i.test(method),
  hasLongIntegers: true,
  run: (handler, args, { env, signal }, { upstream }) => upstream.run(handler, { args, env }, signal),
};

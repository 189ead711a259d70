import * as z from "zod";
import { arrays, flag, free, styles, text } from "../../definition/field-shapes";
import { requestScope } from "../../definition/template";
import { BODY_TYPES, type HttpHandler } from "../../definition/types";
import type { HandlerKind } from "../kind";
import { httpFaults } from "./faults";

const counted = { query: z.string(), in: z.enum(["query", "body"]).optional() };
const paging = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("link"), next: text, query: text }),
  z.strictObject({ type: z.literal("cursor"), ...counted, next: z.string(), more: text }),
  z.strictObject({
    type: z.enum(["page", "offset"]),
    ...counted,
    start: z.int().nonnegative().optional(),
    items: text,
    total: text,
  }),
]);

export const httpKind: HandlerKind<HttpHandler> = {
  lists: ["tools", "resources"],
  shape: z.strictObject({
    type: z.literal("http"),
    api: text,
    method: z.string(),
    url: z.string(),
    path: free.optional(),
    query: free.optional(),
    headers: free.optional(),
    cookies: free.optional(),
    body: z.unknown().optional(),
    bodyType: z.enum(BODY_TYPES).optional(),
    optionalBody: z.strictObject({ required: z.array(z.string()).optional() }).optional(),
    arrays,
    styles,
    select: text,
    errorWhen: text,
    exactNumbers: flag,
    paging: paging.optional(),
    waitUntil: z
      .strictObject({
        condition: z.string(),
        url: text,
        everyMs: z.int().min(100).max(3_600_000).optional(),
        progress: text,
      })
      .optional(),
  }),
  templates: ({ url, path, query, headers, cookies, body, waitUntil }) => ({
    ...{ url, path, query, headers, cookies, body },
    waitUntil: waitUntil && { url: waitUntil.url },
  }),
  names: ({ api }) => [["api", api, "api"]],
  faults: httpFaults,
  writes: ({ method }) => /^(PUT|PATCH|DELETE)$/i.test(method),
  hasLongIntegers: true,
  run: (handler, args, context, { upstream }) =>
    handler.waitUntil
      ? upstream.waitFor(handler, requestScope(context, args), context)
      : upstream.run(handler, requestScope(context, args), context.signal),
  page: (handler, args, context, { upstream }, _item, position) =>
    upstream.page(handler, requestScope(context, args), context.signal, position),
};

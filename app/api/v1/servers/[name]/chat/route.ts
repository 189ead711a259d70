import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { groups } from "@/lib/api/shapes";
import { messageShape } from "@/lib/models/asking/messages";

const MOST_BYTES = 4 * 1024 * 1024;

const body = z.strictObject({
  model: z.string(),
  messages: z.array(messageShape).min(1).max(1_000),
  version: z
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional(),
  groups: groups.optional(),
});

export const POST = serverRoute(async ({ request, studio, server }) =>
  (await studio.models()).chat(server, body.parse(await readBody(request, body, MOST_BYTES))),
);

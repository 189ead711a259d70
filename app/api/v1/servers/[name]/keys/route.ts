import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { label } from "@/lib/api/shapes";

const body = z.strictObject({
  label,
  expiresAt: z.iso
    .datetime({ offset: true, error: "Give a time such as 2030-01-31T00:00:00Z." })
    .refine((time) => Date.parse(time) > Date.now(), "This time has passed.")
    .nullish(),
  tools: z
    .array(z.string().regex(/^[\w.-]{1,128}$/, "This cannot be a tool's name."))
    .max(500)
    .nullish(),
});

export const GET = serverRoute(async ({ studio, server }) => ({ keys: await studio.keys.list(server) }));

export const POST = serverRoute(async ({ request, studio, server, person }) =>
  Response.json(await studio.keys.create(server, person, await readBody(request, body)), { status: 201 }),
);

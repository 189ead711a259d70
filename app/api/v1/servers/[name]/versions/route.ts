import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { preconditionOf } from "@/lib/drafts/precondition";

const body = z.strictObject({
  note: z
    .string()
    .max(2_000)
    .refine((note) => !note.includes("\0"), "A note cannot hold a NUL character.")
    .optional(),
  force: z.boolean().optional(),
  replaces: z.int().positive().nullable().optional(),
});

export const GET = serverRoute(async ({ studio, server }) => ({
  versions: await studio.versions.list(server),
  draft: { revision: server.revision, edited: await studio.unpublished.has(server) },
}));

export const POST = serverRoute(async ({ request, studio, server, person }) => {
  const given = await readBody(request, body);
  const { number, ...rest } = await studio.publishing.publish(server, person, given, preconditionOf(request));
  return Response.json({ number, url: studio.address.endpoint(server.name), ...rest }, { status: 201 });
});

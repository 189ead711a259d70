import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";

const body = z.strictObject({
  note: z
    .string()
    .max(2_000)
    .refine((note) => !note.includes("\0"), "A note cannot hold a NUL character.")
    .optional(),
  force: z.boolean().optional(),
});

export const GET = serverRoute(async ({ studio, server }) => ({ versions: await studio.versions.list(server) }));

export const POST = serverRoute(async ({ request, studio, server, person, audit }) => {
  const given = await readBody(request, body);
  const { number, descriptions } = await studio.versions.publish(server, person, given);
  await audit("version.publish", `v${number}${given.force ? ", forced" : ""}`);
  return Response.json({ number, url: studio.address.endpoint(server.name), descriptions }, { status: 201 });
});

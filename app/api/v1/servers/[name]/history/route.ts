import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { draftRow } from "@/lib/api/shapes";
import { limits } from "@/runtime/definition/limits";

const body = z.strictObject({ rows: z.array(z.strictObject(draftRow)).min(1), draftId: z.string().optional() });

export const GET = serverRoute(async ({ studio, server }) => ({ states: await studio.history.list(server) }));

export const POST = serverRoute(async ({ request, studio, server }) => {
  const { rows, draftId } = await readBody(request, body, limits.definitionBytes);
  return Response.json({ revision: await studio.history.setAside(server, rows, draftId) }, { status: 201 });
});

import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { labelFault } from "@/runtime/definition/names";
import { ruled } from "@/runtime/definition/shape";

const body = z.strictObject({ label: ruled(labelFault) });

export const GET = serverRoute(async ({ studio, server }) => ({ keys: await studio.keys.list(server) }));

export const POST = serverRoute(async ({ request, studio, server }) => {
  const { label } = await readBody(request, body);
  return Response.json(await studio.keys.create(server, label), { status: 201 });
});

import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { route } from "@/lib/api/route";
import { label, role } from "@/lib/api/shapes";

const body = z.strictObject({ role, label: label.optional() });

export const GET = route(async ({ studio }) => ({ invitations: await studio.links.invitations() }), "admin");

export const POST = route(async ({ request, studio, person }) => {
  const given = await readBody(request, body);
  const created = await studio.links.invite(person, given.role, given.label ?? "");
  return Response.json(created, { status: 201 });
}, "admin");

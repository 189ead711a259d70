import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { route } from "@/lib/api/route";
import { email, label, role } from "@/lib/api/shapes";

const body = z.strictObject({ role, label: label.optional(), email: email.optional() });

export const GET = route(async ({ studio }) => ({ invitations: await studio.links.invitations() }), "administer");

export const POST = route(async ({ request, studio, person }) => {
  const given = await readBody(request, body);
  await studio.standing.demandPasswords();
  const created = await studio.links.invite(person, given.role, given.label ?? given.email ?? "", given.email);
  return Response.json(created, { status: 201 });
}, "administer");

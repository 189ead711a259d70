import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { route } from "@/lib/api/route";
import { label } from "@/lib/api/shapes";

const body = z.strictObject({ label });

export const GET = route(async ({ studio, person }) => ({ tokens: await studio.people.tokens(person) }), "use-account");

export const POST = route(async ({ request, studio, person }) => {
  const given = await readBody(request, body);
  const created = await studio.people.createToken(person, given.label);
  return Response.json(created, { status: 201 });
}, "use-account");

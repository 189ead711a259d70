import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { route } from "@/lib/api/route";
import { email, groups, role } from "@/lib/api/shapes";

type Params = { id: string };

const body = z.strictObject({ role, email, groups, suspended: z.boolean() }).partial();

export const PATCH = route<Params>(
  async ({ request, params, studio, person }) => studio.people.change(person, params.id, await readBody(request, body)),
  "administer",
);

export const DELETE = route<Params>(
  ({ params, studio, person }) => studio.people.remove(person, params.id),
  "administer",
);

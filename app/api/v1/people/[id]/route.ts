import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { route } from "@/lib/api/route";
import { role } from "@/lib/api/shapes";

type Params = { id: string };

const body = z.strictObject({ role });

export const PATCH = route<Params>(async ({ request, params, studio, audit }) => {
  const given = await readBody(request, body);
  const before = await studio.people.setRole(params.id, given.role);
  await audit("role.change", `${before.email} from ${before.role} to ${given.role}`);
  return { ...before, ...given };
}, "admin");

export const DELETE = route<Params>(
  async ({ params, studio, audit }) => audit("person.remove", (await studio.people.remove(params.id)).email),
  "admin",
);

import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { route } from "@/lib/api/route";
import { role } from "@/lib/api/shapes";

type Params = { id: string };

const body = z.strictObject({ role });

export const PATCH = route<Params>(
  async ({ request, params, studio, person }) =>
    studio.people.setRole(person, params.id, (await readBody(request, body)).role),
  "admin",
);

export const DELETE = route<Params>(({ params, studio, person }) => studio.people.remove(person, params.id), "admin");

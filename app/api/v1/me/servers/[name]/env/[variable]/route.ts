import * as z from "zod";
import { readBody, readQuery } from "@/lib/api/body";
import { route } from "@/lib/api/route";
import { asking } from "@/lib/api/shapes";

type Params = { name: string; variable: string };

const body = z.strictObject({ value: z.string() });

export const PUT = route<Params>(async ({ request, params, studio, person }) => {
  const wanted = { ...readQuery(request, asking), name: params.variable };
  await studio.ownValues.give(
    await studio.servers.get(params.name),
    person,
    wanted,
    (await readBody(request, body)).value,
  );
}, "use-account");

export const DELETE = route<Params>(async ({ request, params, studio, person }) => {
  const wanted = { ...readQuery(request, asking), name: params.variable };
  await studio.ownValues.withdraw(await studio.servers.get(params.name), person, wanted);
}, "use-account");

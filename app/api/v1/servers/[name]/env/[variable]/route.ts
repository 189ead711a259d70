import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";

type Params = { variable: string };

const body = z.strictObject({ value: z.string().max(65_536, "A value can have 65,536 characters at most.") });

export const PUT = serverRoute<Params>(async ({ request, params, studio, server }) =>
  studio.envValues.set(server, params.variable, (await readBody(request, body)).value),
);

export const DELETE = serverRoute<Params>(({ params, studio, server }) =>
  studio.envValues.delete(server, params.variable),
);

import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";

type Params = { package: string[] };

const body = z.strictObject({ range: z.string().optional() });

export const PUT = serverRoute<Params>(async ({ request, params, studio, server }) => {
  await studio.packages.add(server, params.package.join("/"), (await readBody(request, body)).range);
  return studio.packages.list(server);
});

export const DELETE = serverRoute<Params>(({ params, studio, server }) =>
  studio.packages.remove(server, params.package.join("/")),
);

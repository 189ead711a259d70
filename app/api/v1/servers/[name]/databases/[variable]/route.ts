import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";

type Params = { variable: string };

const body = z.strictObject({
  url: z.string().max(4_096),
  approve: z.boolean().optional(),
  force: z.boolean().optional(),
});

export const GET = serverRoute<Params>(({ params, studio, server }) =>
  studio.connections.tables(server, params.variable),
);

export const PUT = serverRoute<Params>(async ({ request, params, studio, server }) => {
  const { url, ...consent } = await readBody(request, body);
  return studio.connections.connect(server, params.variable, url.trim(), consent);
});

import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { demand } from "@/lib/auth/can";

type Params = { variable: string };

const body = z.strictObject({
  url: z.string().max(4_096),
  approve: z.boolean().optional(),
  force: z.boolean().optional(),
  side: z.literal("draft").optional(),
});

export const GET = serverRoute<Params>(
  ({ params, studio, server }) => studio.connections.tables(server, params.variable),
  "edit",
);

export const PUT = serverRoute<Params>(async ({ request, params, studio, server, person }) => {
  const { url, ...consent } = await readBody(request, body);
  if (consent.approve) demand(person, "administer", undefined, "Approving a private host");
  return studio.connections.connect(server, person, params.variable, url.trim(), consent);
});

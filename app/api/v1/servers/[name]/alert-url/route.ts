import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";

const body = z.strictObject({ url: z.string().max(2_048) });

export const GET = serverRoute(({ studio, server }) => studio.alertUrls.view(server));

export const PUT = serverRoute(async ({ request, studio, server, person }) =>
  studio.alertUrls.set(server, person, (await readBody(request, body)).url),
);

export const DELETE = serverRoute(({ studio, server, person }) => studio.alertUrls.delete(server, person));

import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";

const body = z.strictObject({ dryRun: z.boolean().optional() });

export const POST = serverRoute(async ({ request, studio, server }) =>
  (await studio.models()).improve(server, await readBody(request, body)),
);

import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";

const TIMES = "Each eval can run from 1 to 20 times.";

const body = z.strictObject({
  models: z.array(z.string()).min(1, "Choose a model.").max(10).optional(),
  times: z.int(TIMES).min(1, TIMES).max(20, TIMES).optional(),
  live: z.boolean().optional(),
  dryRun: z.boolean().optional(),
});

export const GET = serverRoute(async ({ studio, server }) => ({ last: await studio.lastEvalRun(server) }));

export const POST = serverRoute(async ({ request, studio, server }) =>
  (await studio.models()).runEvals(server, await readBody(request, body)),
);

import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";

const body = z.strictObject({ indexes: z.array(z.int().nonnegative()).optional(), live: z.boolean().optional() });

export const POST = serverRoute(async ({ request, studio, server }) => ({
  results: await studio.savedTests.run(server, await readBody(request, body)),
}));

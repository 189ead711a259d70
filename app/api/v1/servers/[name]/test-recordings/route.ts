import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { limits } from "@/runtime/definition/limits";

const body = z.strictObject({ test: z.record(z.string(), z.unknown()), callIds: z.array(z.string()).max(100) });

export const POST = serverRoute(async ({ request, studio, server }) => {
  const { test, callIds } = await readBody(request, body, limits.requestBytes);
  return studio.testRecordings.compose(server, test, callIds);
});

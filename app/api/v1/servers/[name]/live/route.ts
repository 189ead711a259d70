import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";

const body = z.strictObject({ number: z.int32().positive() });

export const PUT = serverRoute(async ({ request, studio, server, person }) => {
  const { number } = await readBody(request, body);
  const warnings = await studio.versions.setLive(server, person, number);
  return { number, url: studio.address.endpoint(server.name), warnings };
});

import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { demand } from "@/lib/auth/can";

const body = z.strictObject({
  source: z.string().max(64 * 1024, "A configuration can be 64 KB at most. Paste only the server's own entry."),
  entry: z.string().optional(),
  token: z.string().optional(),
  approve: z.boolean().optional(),
});

export const POST = serverRoute(async ({ request, studio, server, person }) => {
  const source = await readBody(request, body);
  if (source.approve) demand(person, "administer", undefined, "Approving a private host");
  return (await studio.mcpImports()).connect(server, person, source);
});

import * as z from "zod";
import { readBytes, readQuery } from "@/lib/api/body";
import { route } from "@/lib/api/route";

const query = z.object({
  url: z.string().optional(),
  server: z.string().optional(),
  approve: z.stringbool().default(false),
});

export const POST = route(async ({ request, studio }) => {
  const { url, server: name, approve } = readQuery(request, query);
  const server = name === undefined ? undefined : await studio.servers.get(name);
  const imported =
    url === undefined
      ? await studio.openApi.fromBytes(await readBytes(request), server)
      : await studio.openApi.fromUrl(url, server, approve);
  return new Response(imported, { headers: { "content-type": "application/json" } });
});

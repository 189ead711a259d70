import * as z from "zod";
import { readBytes, readQuery } from "@/lib/api/body";
import { route } from "@/lib/api/route";
import { demand } from "@/lib/auth/can";

const query = z.object({
  url: z.string().optional(),
  server: z.string().optional(),
  signIn: z.string().optional(),
  approve: z.stringbool().default(false),
});

export const POST = route(async ({ request, studio, person }) => {
  const { url, server: name, signIn, approve } = readQuery(request, query);
  if (approve) demand(person, "administer", undefined, "Approving a private host");
  const server = name === undefined ? undefined : await studio.servers.get(name);
  demand(person, "edit", server);
  const imported =
    url === undefined
      ? await studio.openApi.fromBytes(await readBytes(request), server, { signIn })
      : await studio.openApi.fromUrl(url, server, approve ? person : undefined, signIn);
  return new Response(imported, { headers: { "content-type": "application/json" } });
});

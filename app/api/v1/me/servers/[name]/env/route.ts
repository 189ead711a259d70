import { readQuery } from "@/lib/api/body";
import { route } from "@/lib/api/route";
import { asking } from "@/lib/api/shapes";

export const GET = route<{ name: string }>(async ({ request, params, studio, person }) => {
  const server = await studio.servers.get(params.name);
  return { env: await studio.ownValues.list(server, person, readQuery(request, asking).endpoint) };
}, "use-account");

import * as z from "zod";
import { readQuery } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { callFilter } from "@/lib/api/shapes";

const query = z.object({ hours: z.coerce.number().min(1).max(720).default(24), ...callFilter });

export const GET = serverRoute(({ request, studio, server }) => {
  const { hours, ...filter } = readQuery(request, query);
  return studio.calls.stats(server.id, hours, filter);
});

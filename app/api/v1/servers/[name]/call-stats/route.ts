import * as z from "zod";
import { readQuery } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { callFilter } from "@/lib/api/shapes";

const query = z.object({ hours: z.coerce.number().min(1).max(720).default(24), ...callFilter });

export const GET = serverRoute(async ({ request, studio, server }) => {
  const { hours, ...filter } = readQuery(request, query);
  const stats = await studio.calls.stats(server.id, hours, filter);
  return { ...stats, marks: await studio.audit.marks(server, Date.parse(stats.from), Date.parse(stats.to)) };
});

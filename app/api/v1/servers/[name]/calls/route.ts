import * as z from "zod";
import { readQuery } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { callFilter } from "@/lib/api/shapes";

const query = z.object({
  limit: z.coerce.number().int().min(1).max(500).default(50),
  cursor: z.string().optional(),
  sort: z.enum(["time", "duration"]).default("time"),
  ...callFilter,
});

export const GET = serverRoute(async ({ request, studio, server }) => {
  const { limit, cursor, sort, ...filter } = readQuery(request, query);
  return { ...(await studio.calls.page(server.id, limit, cursor, filter, sort)), dropped: server.droppedCalls };
});

import * as z from "zod";
import { readQuery } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";

const query = z.object({ limit: z.coerce.number().int().min(1).max(500).default(50), cursor: z.string().optional() });

export const GET = serverRoute(({ request, studio, server }) => {
  const { limit, cursor } = readQuery(request, query);
  return studio.calls.page(server.id, limit, cursor);
});

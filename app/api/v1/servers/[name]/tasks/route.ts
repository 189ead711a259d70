import * as z from "zod";
import { readQuery } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";

const query = z.object({ limit: z.coerce.number().int().min(0).max(500).default(50) });

export const GET = serverRoute(async ({ request, studio, server }) => ({
  tasks: await studio.tasks.list(server, readQuery(request, query).limit),
}));

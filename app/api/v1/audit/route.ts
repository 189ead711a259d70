import * as z from "zod";
import { readQuery } from "@/lib/api/body";
import { route } from "@/lib/api/route";

const query = z.object({ cursor: z.string().optional(), server: z.string().optional() });

export const GET = route(({ request, studio }) => studio.audit.page(readQuery(request, query)), "administer");

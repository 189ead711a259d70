import { route } from "@/lib/api/route";

export const GET = route(async ({ studio }) => studio.system(), "administer");

import { route } from "@/lib/api/route";

export const GET = route(async ({ studio }) => ({ providers: await studio.providers.list() }), "administer");

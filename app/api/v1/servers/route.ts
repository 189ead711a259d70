import { route } from "@/lib/api/route";

export const GET = route(async ({ studio }) => ({ servers: await studio.servers.list() }));

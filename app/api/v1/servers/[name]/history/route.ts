import { serverRoute } from "@/lib/api/route";

export const GET = serverRoute(async ({ studio, server }) => ({ states: await studio.history.list(server) }));

import { serverRoute } from "@/lib/api/route";

export const GET = serverRoute(async ({ studio, server }) => ({ env: await studio.envValues.list(server) }));

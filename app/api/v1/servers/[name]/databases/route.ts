import { serverRoute } from "@/lib/api/route";

export const GET = serverRoute(async ({ studio, server }) => ({ databases: await studio.connections.list(server) }));

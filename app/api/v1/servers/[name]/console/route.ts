import { serverRoute } from "@/lib/api/route";

export const GET = serverRoute(async ({ studio, server }) => ({ lines: studio.calls.serverLines(server.id) }));

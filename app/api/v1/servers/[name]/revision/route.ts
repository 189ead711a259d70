import { serverRoute } from "@/lib/api/route";

export const GET = serverRoute(async ({ studio, server }) => ({
  revision: server.revision,
  agent: await studio.history.lastAgent(server),
}));

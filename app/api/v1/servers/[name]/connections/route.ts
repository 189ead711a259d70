import { serverRoute } from "@/lib/api/route";

export const GET = serverRoute(
  async ({ studio, server }) => ({
    connections: await studio.ownValues.connected(server),
    redirectUrl: studio.ownValues.redirectUrl(server),
  }),
  "edit",
);

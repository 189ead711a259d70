import { serverRoute } from "@/lib/api/route";

export const DELETE = serverRoute<{ id: string }>(({ params, studio, server }) =>
  studio.keys.revoke(server, params.id),
);

import { serverRoute } from "@/lib/api/route";

export const DELETE = serverRoute<{ id: string }>(({ params, studio, server, person }) =>
  studio.keys.revoke(server, person, params.id),
);

import { serverRoute } from "@/lib/api/route";

export const DELETE = serverRoute<{ id: string }>(async ({ params, studio, server, audit }) =>
  audit("key.revoke", await studio.keys.revoke(server, params.id)),
);

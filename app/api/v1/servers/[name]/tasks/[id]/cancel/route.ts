import { serverRoute } from "@/lib/api/route";

export const POST = serverRoute<{ id: string }>(({ params, studio, server, person }) =>
  studio.tasks.cancel(server, person, params.id),
);

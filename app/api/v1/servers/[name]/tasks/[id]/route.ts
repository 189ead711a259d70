import { serverRoute } from "@/lib/api/route";

export const GET = serverRoute<{ id: string }>(({ params, studio, server }) => studio.tasks.get(server, params.id));

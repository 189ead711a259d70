import { serverRoute } from "@/lib/api/route";

export const GET = serverRoute<{ id: string }>(({ params, studio, server }) => studio.calls.find(server.id, params.id));

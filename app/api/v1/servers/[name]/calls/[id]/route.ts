import { serverRoute } from "@/lib/api/route";
import { renamedRowOf } from "@/lib/drafts/item-renames";

export const GET = serverRoute<{ id: string }>(async ({ params, studio, server }) => {
  const call = await studio.calls.find(server.id, params.id);
  return { ...call, renamedRow: renamedRowOf(server, call.method, call.name) };
});

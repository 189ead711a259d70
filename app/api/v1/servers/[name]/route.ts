import { readJson } from "@/lib/api/body";
import { draftResponse } from "@/lib/api/draft-response";
import { route, serverRoute } from "@/lib/api/route";
import { preconditionOf } from "@/lib/servers/precondition";

export const GET = serverRoute(async ({ studio, server }) => {
  const draft = await studio.drafts.read(server);
  return draftResponse(draft, draft.definition);
});

export const PUT = route<{ name: string }>(async ({ request, params, studio, audit }) => {
  const saved = await studio.drafts.replace(params.name, await readJson(request), preconditionOf(request));
  if (saved.created) await audit("server.create", params.name, params.name);
  return draftResponse(saved, saved.definition, saved.created ? 201 : 200);
});

export const DELETE = serverRoute(async ({ request, studio, server, audit }) => {
  await studio.servers.delete(server, preconditionOf(request));
  await audit("server.delete", server.name);
});

import { readJson } from "@/lib/api/body";
import { draftResponse } from "@/lib/api/draft-response";
import { route, serverRoute } from "@/lib/api/route";
import { demand } from "@/lib/auth/can";
import { preconditionOf } from "@/lib/drafts/precondition";

export const GET = serverRoute(async ({ studio, server }) => {
  const draft = await studio.drafts.read(server);
  return draftResponse(draft, draft.definition);
});

export const PUT = route<{ name: string }>(async ({ request, params, studio, person }) => {
  demand(person, "edit", await studio.servers.find(params.name));
  const saved = await studio.packages.savePinned(await readJson(request), (definition) =>
    studio.drafts.replace(params.name, person, definition, preconditionOf(request)),
  );
  return draftResponse(saved, saved.definition, saved.created ? 201 : 200);
});

export const DELETE = serverRoute(({ request, studio, server, person }) =>
  studio.servers.delete(server, person, preconditionOf(request)),
);

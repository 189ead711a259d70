import { draftResponse } from "@/lib/api/draft-response";
import { serverRoute } from "@/lib/api/route";
import { preconditionOf } from "@/lib/drafts/precondition";

type Params = { revision: string };

export const GET = serverRoute<Params>(({ params, studio, server }) =>
  studio.history.definition(server, Number(params.revision)),
);

export const POST = serverRoute<Params>(async ({ request, params, studio, server }) => {
  const draft = await studio.history.restore(server, Number(params.revision), preconditionOf(request));
  return draftResponse(draft, draft.definition);
});

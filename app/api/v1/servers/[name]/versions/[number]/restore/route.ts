import { draftResponse } from "@/lib/api/draft-response";
import { serverRoute } from "@/lib/api/route";
import { preconditionOf } from "@/lib/servers/precondition";

export const POST = serverRoute<{ number: string }>(async ({ request, params, studio, server, audit }) => {
  const draft = await studio.versions.restore(server, Number(params.number), preconditionOf(request));
  await audit("draft.restore", `v${params.number}`);
  return draftResponse(draft, draft.definition);
});

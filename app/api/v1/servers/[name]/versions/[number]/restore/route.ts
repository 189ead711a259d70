import * as z from "zod";
import { readQuery } from "@/lib/api/body";
import { draftResponse } from "@/lib/api/draft-response";
import { serverRoute } from "@/lib/api/route";
import { preconditionOf } from "@/lib/drafts/precondition";

const query = z.object({ keepTests: z.stringbool().default(false) });

export const POST = serverRoute<{ number: string }>(async ({ request, params, studio, server, person }) => {
  const options = { ...preconditionOf(request), ...readQuery(request, query) };
  const draft = await studio.versions.restore(server, person, Number(params.number), options);
  return draftResponse(draft, draft.definition);
});

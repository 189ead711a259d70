import { readBody } from "@/lib/api/body";
import { draftResponse } from "@/lib/api/draft-response";
import { serverRoute } from "@/lib/api/route";
import { newName } from "@/lib/api/shapes";

/** A copy gets the draft with its packages' versions, who may edit it, and its limits. It gets nothing that admits a caller. */
export const POST = serverRoute(async ({ request, studio, server, person }) => {
  const { name } = await readBody(request, newName);
  const { editors, timeoutMs, callsPerMinute, logPayloads } = server;
  const definition = { ...(await studio.exports.definitionOf(server)), name };
  const saved = await studio.packages.savePinned(definition, (copy) =>
    studio.drafts.replace(
      name,
      person,
      copy,
      { ifNoneMatch: "*" },
      { editors, timeoutMs, callsPerMinute, logPayloads },
    ),
  );
  return draftResponse(saved, saved.definition, 201);
});

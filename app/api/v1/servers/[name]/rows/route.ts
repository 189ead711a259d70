import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { draftResponse } from "@/lib/api/draft-response";
import { serverRoute } from "@/lib/api/route";
import { draftRow } from "@/lib/api/shapes";
import { applyChanges } from "@/lib/drafts/draft-edits";
import { limits } from "@/runtime/definition/limits";

const change = z.strictObject({ ...draftRow, baseRevision: z.int().nonnegative(), before: z.string().optional() });
const body = z.strictObject({ changes: z.array(change), draftId: z.string().optional() });

export const GET = serverRoute(async ({ studio, server }) => {
  const draft = await studio.drafts.read(server);
  return draftResponse(draft, { revision: draft.server.revision, rows: draft.rows });
});

export const PATCH = serverRoute(async ({ request, studio, server }) => {
  const { changes, draftId } = await readBody(request, body, limits.definitionBytes);
  const draft = await studio.drafts.edit(server, applyChanges(changes, draftId));
  const ids = new Set(changes.map(({ id }) => id));
  const rows = draft.rows.filter(({ id }) => ids.has(id)).map(({ id, revision }) => ({ id, revision }));
  return draftResponse(draft, { revision: draft.server.revision, rows });
});

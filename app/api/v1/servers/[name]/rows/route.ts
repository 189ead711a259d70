import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { draftResponse } from "@/lib/api/draft-response";
import { serverRoute } from "@/lib/api/route";
import { applyChanges } from "@/lib/servers/draft-edits";
import { limits } from "@/runtime/definition/limits";
import { ROW_KINDS } from "@/runtime/definition/rows";

const change = z.strictObject({
  id: z.string().regex(/^[\w-]{1,64}$/),
  kind: z.enum(ROW_KINDS),
  baseRevision: z.int().nonnegative(),
  body: z.unknown(),
  before: z.string().optional(),
});
const body = z.strictObject({ changes: z.array(change) });

export const GET = serverRoute(async ({ studio, server }) => {
  const draft = await studio.drafts.read(server);
  return draftResponse(draft, { revision: draft.server.revision, rows: draft.rows });
});

export const PATCH = serverRoute(async ({ request, studio, server }) => {
  const { changes } = await readBody(request, body, limits.definitionBytes);
  const draft = await studio.drafts.edit(server, applyChanges(changes));
  const ids = new Set(changes.map(({ id }) => id));
  const rows = draft.rows.filter(({ id }) => ids.has(id)).map(({ id, revision }) => ({ id, revision }));
  return draftResponse(draft, { revision: draft.server.revision, rows });
});

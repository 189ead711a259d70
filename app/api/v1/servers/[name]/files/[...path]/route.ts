import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { draftResponse } from "@/lib/api/draft-response";
import { wantsFollowing } from "@/lib/api/item-routes";
import { serverRoute } from "@/lib/api/route";
import { deletePart, findRow, putPart } from "@/lib/drafts/draft-edits";
import { preconditionOf } from "@/lib/drafts/precondition";
import { limits } from "@/runtime/definition/limits";

type Params = { path: string[] };

const body = z.strictObject({ path: z.string().optional(), source: z.string() });

export const GET = serverRoute<Params>(async ({ params, studio, server }) => {
  const draft = await studio.drafts.read(server);
  return draftResponse(draft, findRow(draft.rows, "files", params.path.join("/")).body);
});

export const PUT = serverRoute<Params>(async ({ request, params, studio, server }) => {
  const current = params.path.join("/");
  const { path = current, source } = await readBody(request, body, limits.definitionBytes);
  const edit = putPart("files", current, { path, source }, wantsFollowing(request));
  return draftResponse(await studio.drafts.edit(server, edit, preconditionOf(request)), { path, source });
});

export const DELETE = serverRoute<Params>(async ({ request, params, studio, server }) => {
  const edit = deletePart("files", params.path.join("/"));
  return draftResponse(await studio.drafts.edit(server, edit, preconditionOf(request)), undefined);
});

import * as z from "zod";
import { deletePart, findRow, putPart } from "@/lib/drafts/draft-edits";
import { preconditionOf } from "@/lib/drafts/precondition";
import type { ItemList } from "@/runtime/definition/types";
import { readJson, readQuery } from "./body";
import { draftResponse } from "./draft-response";
import { serverRoute } from "./route";

type Params = { item: string };

const query = z.object({ follow: z.stringbool().default(false) });

/** References follow a rename only on request, since a script may move a part aside to put another in its place. */
export const wantsFollowing = (request: Request): boolean => readQuery(request, query).follow;

/** The routes of one tool, resource or prompt, which differ only in their list. */
export function itemRoutes(list: ItemList): Record<"GET" | "PUT" | "DELETE", ReturnType<typeof serverRoute<Params>>> {
  return {
    GET: serverRoute<Params>(async ({ params, studio, server }) => {
      const draft = await studio.drafts.read(server);
      return draftResponse(draft, findRow(draft.rows, list, params.item).body);
    }),
    PUT: serverRoute<Params>(async ({ request, params, studio, server }) => {
      const item = await readJson(request);
      return draftResponse(
        await studio.drafts.edit(
          server,
          putPart(list, params.item, item, wantsFollowing(request)),
          preconditionOf(request),
        ),
        item,
      );
    }),
    DELETE: serverRoute<Params>(async ({ request, params, studio, server }) =>
      draftResponse(
        await studio.drafts.edit(server, deletePart(list, params.item), preconditionOf(request)),
        undefined,
      ),
    ),
  };
}

import { findRow } from "@/lib/drafts/draft-edits";
import { serverRoute } from "./route";

/** Answers with an item's HTTP handler as code. It saves nothing. */
export function convertRoute(kind: "tools" | "resources"): ReturnType<typeof serverRoute<{ item: string }>> {
  return serverRoute<{ item: string }>(async ({ params, studio, server }) => {
    const { rows, definition } = await studio.drafts.read(server);
    return { source: studio.httpToCode(findRow(rows, kind, params.item).body, definition) };
  });
}

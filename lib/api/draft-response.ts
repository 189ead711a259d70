import type { Draft } from "@/lib/drafts/drafts";
import { draftTag } from "@/lib/drafts/precondition";

/** An answer about a draft or a part of one, with the tag that If-Match takes. */
export function draftResponse({ server }: Draft, body: unknown, status = 200): Response {
  const headers = { etag: draftTag(server) };
  return body === undefined ? new Response(null, { status: 204, headers }) : Response.json(body, { status, headers });
}

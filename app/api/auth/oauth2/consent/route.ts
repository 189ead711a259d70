import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { route } from "@/lib/api/route";
import { StudioError } from "@/lib/base/errors";

const body = z.object({ accept: z.boolean(), oauth_query: z.string(), personId: z.string().optional() });

export const POST = route(async ({ request, studio, person }) => {
  const { accept, oauth_query, personId = person.id } = await readBody(request, body);
  // The provider goes by the cookie, so with a token too the entry could name someone else than the grant does.
  if (request.headers.has("authorization")) throw new StudioError("forbidden", "Only a browser can answer this.");
  if (accept && personId !== person.id)
    throw new StudioError("conflict", `This browser is now signed in as ${person.name}. Reload the page.`);
  return studio.oauth.consent(request, person, oauth_query, accept);
}, "use-account");

import { readJson } from "@/lib/api/body";
import { route } from "@/lib/api/route";
import { StudioError } from "@/lib/base/errors";

export const POST = route(async ({ request, studio, person }) => {
  const label = await studio.auth.tokenLabel(request.headers);
  if (label === undefined)
    throw new StudioError("unauthenticated", "Send an API token as Authorization: Bearer <token>.");
  return studio.serveAgent({ request, body: await readJson(request), person, label });
}, "read");

import { corsRoute } from "@/lib/api/route";

export const GET = corsRoute<{ name: string }>(({ request, params, studio }) =>
  studio.oauth.resourceMetadata(request.headers.get("host"), params.name),
);
export const OPTIONS = GET;

import { publicRoute } from "@/lib/api/route";
import { ssoOf } from "@/lib/api/single-sign-on";

// The provider's site sends the browser here. The state, which that browser's cookie must match, stands in for an origin.
export const GET = publicRoute(async ({ request, studio }) =>
  ssoOf(studio).finish(request, (await studio.auth.inBrowser(request.headers))?.id),
);

import { readBytes } from "./body";
import { corsRoute } from "./route";

/** The token, registration and revocation endpoints, which differ only in their paths. */
export const oauthClientRoute = corsRoute(async ({ request, studio }) =>
  studio.oauth.serveClient(request, await readBytes(request, (1024 * 1024) / 16)),
);

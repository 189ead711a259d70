import { corsRoute } from "@/lib/api/route";

// It is at the issuer's own path alone, since a client refuses metadata that names another issuer (RFC 8414, 3.3).
export const GET = corsRoute(({ studio }) => studio.oauth.serverMetadata());
export const OPTIONS = GET;

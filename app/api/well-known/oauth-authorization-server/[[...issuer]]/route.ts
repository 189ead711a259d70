import { corsRoute } from "@/lib/api/route";

// At the issuer's own path, and at the root, where 2025-03-26 clients look.
export const GET = corsRoute(({ studio }) => studio.oauth.serverMetadata());
export const OPTIONS = GET;

import { publicRoute } from "@/lib/api/route";

export const GET = publicRoute(({ request, studio }) => studio.oauth.authorize(request));

import { openRoute } from "@/lib/api/route";

export const GET = openRoute(({ request, studio }) => studio.auth.handle(request));
export const POST = GET;

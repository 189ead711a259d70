import { route } from "@/lib/api/route";

export const GET = route(async ({ studio }) => ({ models: await studio.providers.models() }));

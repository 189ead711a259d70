import { serverRoute } from "@/lib/api/route";

export const POST = serverRoute(({ studio, server }) => studio.outages.sendTest(server));

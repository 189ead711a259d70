import { serverRoute } from "@/lib/api/route";

export const POST = serverRoute(({ studio, server }) => studio.publishing.review(server));

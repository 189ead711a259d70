import { serverRoute } from "@/lib/api/route";

export const GET = serverRoute(async ({ studio, server }) => ({ files: await studio.packages.types(server) }));

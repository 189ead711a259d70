import { serverRoute } from "@/lib/api/route";

export const GET = serverRoute(({ studio, server }) => studio.packages.list(server));

export const POST = serverRoute(async ({ studio, server }) => {
  await studio.packages.update(server);
  return studio.packages.list(server);
});

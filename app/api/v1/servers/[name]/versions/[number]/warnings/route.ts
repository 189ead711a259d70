import { serverRoute } from "@/lib/api/route";

export const GET = serverRoute<{ number: string }>(async ({ params, studio, server }) => ({
  warnings: await studio.versions.warnings(server, Number(params.number)),
}));

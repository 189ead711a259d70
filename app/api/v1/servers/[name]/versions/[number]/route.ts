import { serverRoute } from "@/lib/api/route";

export const GET = serverRoute<{ number: string }>(
  async ({ params, studio, server }) => (await studio.versions.content(server, Number(params.number))).definition,
);

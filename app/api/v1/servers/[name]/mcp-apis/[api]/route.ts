import { serverRoute } from "@/lib/api/route";

export const GET = serverRoute<{ api: string }>(
  async ({ params, studio, server, person }) => (await studio.mcpImports()).list(server, person, params.api),
  "edit",
);

import { readBytes } from "@/lib/api/body";
import { route } from "@/lib/api/route";

export const POST = route(
  async ({ request, studio }) =>
    new Response(await studio.importOpenApi(await readBytes(request)), {
      headers: { "content-type": "application/json" },
    }),
);

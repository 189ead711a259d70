import * as z from "zod";
import { checkShape, readQuery } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";

type Params = { side: string };

const side = z.enum(["live", "draft"], 'A store\'s side is "live" or "draft".');
const page = z.object({ prefix: z.string().default(""), cursor: z.string().optional() });
const removal = z.strictObject({ key: z.string().optional(), id: z.string().optional() });

export const GET = serverRoute<Params>(async ({ request, params, studio, server }) => {
  const { prefix, cursor } = readQuery(request, page);
  return studio.stores.view(
    server.id,
    checkShape(side, params.side),
    prefix,
    cursor,
    await studio.envValues.mask(server.id),
  );
});

export const DELETE = serverRoute<Params>(({ request, params, studio, server }) =>
  studio.stores.clear(server.id, checkShape(side, params.side), readQuery(request, removal)),
);

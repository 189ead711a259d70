import { readBytes } from "@/lib/api/body";
import { route } from "@/lib/api/route";

export const POST = route(async ({ request, studio }) =>
  studio.importPackage(await readBytes(request, undefined, "Leave node_modules out of an archive.")),
);

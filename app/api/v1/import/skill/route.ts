import { readBytes } from "@/lib/api/body";
import { route } from "@/lib/api/route";

export const POST = route(async ({ request, studio }) => studio.importSkills(await readBytes(request)));

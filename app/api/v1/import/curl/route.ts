import * as z from "zod";
import { readBytes, readQuery } from "@/lib/api/body";
import { route } from "@/lib/api/route";

const query = z.object({ values: z.stringbool().default(false) });

export const POST = route(async ({ request, studio }) => {
  const { definition, warnings, values } = studio.importCurl(await readBytes(request));
  // Only on request, so that a script can save or log the answer without saving a credential.
  if (readQuery(request, query).values) return { definition, warnings, values };
  const moved = Object.keys(values).map((name) => `A credential was replaced by the secret ${name}. Set its value.`);
  return { definition, warnings: [...warnings, ...moved] };
});

import * as z from "zod";
import { readBytes, readQuery } from "@/lib/api/body";
import { route } from "@/lib/api/route";

const query = z.object({ values: z.stringbool().default(false) });

export const POST = route(async ({ request, studio }) => {
  const { searchParams } = new URL(request.url);
  const roles = (["secret", "input", "fixed"] as const).flatMap((role) =>
    searchParams.getAll(role).map((id) => [id, role]),
  );
  const imported = studio.importCurl(await readBytes(request), Object.fromEntries(roles));
  // Only on request, so that a script can save or log the answer without saving a credential.
  if (readQuery(request, query).values) return imported;
  const { definition, warnings, values, choices } = imported;
  const moved = Object.keys(values).map((name) => `A credential was replaced by the secret ${name}. Set its value.`);
  return { definition, warnings: [...warnings, ...moved], choices: choices.map(({ value: _, ...choice }) => choice) };
});

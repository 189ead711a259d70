import { readBody } from "@/lib/api/body";
import { openRoute } from "@/lib/api/route";
import { newAccount } from "@/lib/api/shapes";
import { PASSWORDS_OFF } from "@/lib/auth/standing";
import { StudioError } from "@/lib/base/errors";

export const POST = openRoute(async ({ request, studio }) => {
  const { token, ...account } = await readBody(request, newAccount);
  if (!(await studio.standing.allowsPasswords())) throw new StudioError("forbidden", PASSWORDS_OFF);
  await studio.links.join(token, account);
});

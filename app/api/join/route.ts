import { readBody } from "@/lib/api/body";
import { openRoute } from "@/lib/api/route";
import { newAccount } from "@/lib/api/shapes";

export const POST = openRoute(async ({ request, studio }) => {
  const { token, ...account } = await readBody(request, newAccount);
  await studio.links.join(token, account);
});

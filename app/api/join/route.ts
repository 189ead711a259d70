import { readBody } from "@/lib/api/body";
import { openRoute } from "@/lib/api/route";
import { newAccount } from "@/lib/api/shapes";

export const POST = openRoute(async ({ request, studio }) => {
  const { token, ...account } = await readBody(request, newAccount);
  const person = await studio.links.join(token, account);
  await studio.audit.record(person, "person.join", `${account.email} as ${person.role}`);
});

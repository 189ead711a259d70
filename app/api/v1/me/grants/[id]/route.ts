import { route } from "@/lib/api/route";

export const DELETE = route<{ id: string }>(async ({ params, studio, person, audit }) => {
  const { client, server } = await studio.grants.revoke(person, params.id);
  await audit("grant.revoke", client, server);
}, "member");

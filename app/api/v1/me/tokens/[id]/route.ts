import { route } from "@/lib/api/route";

export const DELETE = route<{ id: string }>(
  async ({ params, studio, person, audit }) =>
    audit("token.revoke", await studio.people.revokeToken(person, params.id)),
  "member",
);

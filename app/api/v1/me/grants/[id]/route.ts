import { route } from "@/lib/api/route";

export const DELETE = route<{ id: string }>(
  ({ params, studio, person }) => studio.grants.revoke(person, params.id),
  "use-account",
);

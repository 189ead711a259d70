import { route } from "@/lib/api/route";

export const DELETE = route<{ id: string }>(
  ({ params, studio, person }) => studio.people.revokeToken(person, params.id),
  "use-account",
);

import { route } from "@/lib/api/route";

export const DELETE = route<{ id: string }>(
  ({ params, studio, person }) => studio.links.withdraw(person, params.id),
  "administer",
);

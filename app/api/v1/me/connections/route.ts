import { route } from "@/lib/api/route";

export const GET = route(
  async ({ studio, person }) => ({ connections: await studio.ownValues.all(person) }),
  "use-account",
);

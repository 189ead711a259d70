import { route } from "@/lib/api/route";

export const GET = route(
  async ({ studio, person }) => ({ ...person, servers: await studio.servers.admitting(person) }),
  "use-account",
);

import { route } from "@/lib/api/route";

export const GET = route(async ({ studio, person }) => ({ servers: await studio.servers.list(person) }));

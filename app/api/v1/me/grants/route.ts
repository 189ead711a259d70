import { route } from "@/lib/api/route";

export const GET = route(async ({ studio, person }) => ({ grants: await studio.grants.list(person) }), "use-account");

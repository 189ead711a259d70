import { route } from "@/lib/api/route";

export const GET = route(async ({ studio }) => ({ people: await studio.people.list() }));

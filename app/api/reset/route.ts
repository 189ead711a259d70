import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { openRoute } from "@/lib/api/route";
import { password } from "@/lib/api/shapes";

const body = z.strictObject({ token: z.string(), password });

export const POST = openRoute(async ({ request, studio }) => {
  const given = await readBody(request, body);
  await studio.links.resetPassword(given.token, given.password);
});

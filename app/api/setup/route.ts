import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { openRoute } from "@/lib/api/route";
import { labelFault } from "@/runtime/definition/names";
import { ruled } from "@/runtime/definition/shape";

const body = z.strictObject({
  token: z.string(),
  name: ruled(labelFault),
  email: z.email("Enter an email address such as you@example.com."),
  password: z.string().min(8, "Use 8 characters or more.").max(128, "Use 128 characters at most."),
});

export const POST = openRoute(async ({ request, studio }) => {
  const { token, ...admin } = await readBody(request, body);
  await studio.auth.createFirstAdmin(token, admin);
});

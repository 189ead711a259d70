import * as z from "zod";
import { readBody, readQuery } from "@/lib/api/body";
import { nextPage } from "@/lib/api/next-page";
import { route } from "@/lib/api/route";
import { asking } from "@/lib/api/shapes";

// It is kept in a cookie, which holds 4 KB.
const body = z.strictObject({
  next: z
    .string()
    .max(2_400)
    .regex(/^[!-~]*$/)
    .optional(),
});

export const POST = route<{ name: string; variable: string }>(async ({ request, params, studio, person }) => {
  const wanted = { ...readQuery(request, asking), name: params.variable };
  const { next = "/account" } = await readBody(request, body);
  return studio.upstreamSignIn.start(await studio.servers.get(params.name), person, wanted, nextPage(next));
}, "use-account");

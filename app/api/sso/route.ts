import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { nextPage } from "@/lib/api/next-page";
import { openRoute } from "@/lib/api/route";
import { ssoOf } from "@/lib/api/single-sign-on";
import { StudioError } from "@/lib/base/errors";

const body = z.strictObject({ next: z.string().max(8_000).optional(), link: z.boolean().optional() });

export const POST = openRoute(async ({ request, studio }) => {
  const { next, link } = await readBody(request, body);
  const owner = link ? await studio.auth.inBrowser(request.headers) : undefined;
  if (link && !owner) throw new StudioError("unauthenticated", "Sign in to the account that you want to link.");
  return ssoOf(studio).start(request, nextPage(next), owner?.id);
});

import { publicRoute } from "@/lib/api/route";

// An upstream's sign-in sends the browser back here.
export const GET = publicRoute<{ name: string }>(async ({ request, params, studio }) =>
  studio.upstreamSignIn.finish(
    await studio.servers.get(params.name),
    await studio.auth.inBrowser(request.headers),
    request,
  ),
);

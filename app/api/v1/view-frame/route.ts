import { route } from "@/lib/api/route";
import { viewFrame } from "@/lib/views/view-frame";

const MOST_ORIGINS = 50;

export const GET = route(async ({ request, studio }) => {
  const { searchParams } = new URL(request.url);
  const origins = (key: string): string[] => searchParams.getAll(key).slice(0, MOST_ORIGINS);
  const ownHosts = [studio.address.url, `http://${request.headers.get("host")}`].map((url) => new URL(url).hostname);
  return viewFrame({ connect: origins("connect"), resource: origins("resource") }, ownHosts);
}, "edit");

import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { newName } from "@/lib/api/shapes";

export const PUT = serverRoute(async ({ request, studio, server, person }) => {
  const { name, formerNames } = (await studio.drafts.rename(server, person, (await readBody(request, newName)).name))
    .server;
  return { name, url: studio.address.endpoint(name), formerNames: formerNames.filter((each) => each !== name) };
});

import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { demand } from "@/lib/auth/can";
import { settingsShape } from "@/lib/settings/settings-shape";

const body = settingsShape.extend({ base: settingsShape.optional() });

export const GET = serverRoute(async ({ studio, server }) => studio.settings.view(server));

export const PATCH = serverRoute(async ({ request, studio, server, person }) => {
  const patch = await readBody(request, body);
  if (patch.privateNetwork !== undefined || patch.approvedHosts)
    demand(person, "administer", undefined, "Changing the private network");
  if (patch.logPersonal && !server.logPersonal) demand(person, "administer", undefined, "Logging people's own data");
  return studio.settings.change(server, person, patch);
});

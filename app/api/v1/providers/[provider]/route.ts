import { readBody } from "@/lib/api/body";
import { route } from "@/lib/api/route";
import { providerShape } from "@/lib/models/provider-shape";

type Params = { provider: string };

export const PUT = route<Params>(async ({ request, params, studio, person }) => {
  const onlyNew = request.headers.get("if-none-match") === "*";
  return studio.providers.put(person, params.provider, await readBody(request, providerShape), onlyNew);
}, "administer");

export const DELETE = route<Params>(
  ({ params, studio, person }) => studio.providers.delete(person, params.provider),
  "administer",
);

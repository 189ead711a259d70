import { route } from "@/lib/api/route";
import { StudioError } from "@/lib/base/errors";

export const GET = route(async () => {
  throw new StudioError("not_found", "There is no such route. docs/api.md lists them.");
});
export { GET as DELETE, GET as PATCH, GET as POST, GET as PUT };

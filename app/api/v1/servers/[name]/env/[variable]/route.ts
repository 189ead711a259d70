import * as z from "zod";
import { readBody, readQuery } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { lockShape } from "@/runtime/definition/locks";

type Params = { variable: string };

const query = z.object({ side: z.literal("draft", 'The only side with values of its own is "draft".').optional() });
const body = z.strictObject({
  value: z.string().max(65_536, "A value can have 65,536 characters at most."),
  lock: lockShape.nullish(),
});

export const PUT = serverRoute<Params>(async ({ request, params, studio, server, person }) => {
  const { side } = readQuery(request, query);
  const { value, lock } = await readBody(request, body);
  const onlyNew = request.headers.get("if-none-match") === "*";
  await studio.envValues.set(server, person, params.variable, value, side, { onlyNew, lock });
});

export const DELETE = serverRoute<Params>(({ request, params, studio, server, person }) =>
  studio.envValues.delete(server, person, params.variable, readQuery(request, query).side),
);

import * as z from "zod";
import { readBody, readQuery } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";

type Params = { variable: string };

const query = z.object({ side: z.literal("draft", 'The only side with values of its own is "draft".').optional() });
const body = z.strictObject({ value: z.string().max(65_536, "A value can have 65,536 characters at most.") });

const subject = (name: string, side: string | undefined): string => (side ? `${name}, for the draft` : name);

export const PUT = serverRoute<Params>(async ({ request, params, studio, server, audit }) => {
  const { side } = readQuery(request, query);
  await studio.envValues.set(server, params.variable, (await readBody(request, body)).value, side);
  await audit("env.set", subject(params.variable, side));
});

export const DELETE = serverRoute<Params>(async ({ request, params, studio, server, audit }) => {
  const { side } = readQuery(request, query);
  await studio.envValues.delete(server, params.variable, side);
  await audit("env.delete", subject(params.variable, side));
});

import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { limits } from "@/runtime/definition/limits";

const TIMEOUT = "A time limit is from 100 ms to 15 minutes (900000 ms).";

const body = z
  .strictObject({
    access: z.enum(["key", "public"], 'Use "key" or "public". This release has no OAuth.'),
    privateNetwork: z.boolean(),
    timeoutMs: z.int().min(100, TIMEOUT).max(limits.maxTimeoutMs, TIMEOUT),
    callsPerMinute: z.int().min(0).max(1_000_000_000),
  })
  .partial();

export const GET = serverRoute(async ({ studio, server }) => studio.servers.settings(server));

export const PATCH = serverRoute(async ({ request, studio, server }) =>
  studio.servers.changeSettings(server, await readBody(request, body)),
);

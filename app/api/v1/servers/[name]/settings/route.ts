import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { requireRole } from "@/lib/auth/roles";
import { limits } from "@/runtime/definition/limits";

const TIMEOUT = "A time limit is from 100 ms to 15 minutes (900000 ms).";

const origin = z
  .string()
  .refine(
    (text) => /^https?:/.test(text) && URL.canParse(text) && new URL(text).origin === text,
    "An origin is a scheme and a host with no path, such as https://app.example.com.",
  );

const body = z
  .strictObject({
    access: z.enum(["key", "oauth", "public"]),
    members: z.array(z.string().max(64)).max(5_000).nullable(),
    paused: z.boolean(),
    allowedOrigins: z.array(origin).max(100),
    logPayloads: z.boolean(),
    privateNetwork: z.boolean(),
    timeoutMs: z.int().min(100, TIMEOUT).max(limits.maxTimeoutMs, TIMEOUT),
    callsPerMinute: z.int().min(0).max(1_000_000_000),
  })
  .partial();

export const GET = serverRoute(async ({ studio, server }) => studio.servers.settings(server));

export const PATCH = serverRoute(async ({ request, studio, server, person, audit }) => {
  const patch = await readBody(request, body);
  if (patch.privateNetwork !== undefined) requireRole(person, "admin", "Changing the private network");
  const settings = await studio.servers.changeSettings(server, patch);
  await audit(
    "settings.change",
    JSON.stringify({ ...patch, ...(patch.privateNetwork && { approvedHosts: settings.approvedHosts }) }),
  );
  return settings;
});

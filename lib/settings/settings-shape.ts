import * as z from "zod";
import { allowedHost, ruled } from "@/runtime/definition/field-shapes";
import { limits } from "@/runtime/definition/limits";
import { groupNameFault } from "@/runtime/definition/names";

export const groups = z.array(ruled(groupNameFault)).max(1_000);

const TIMEOUT = "A time limit is from 100 ms to 15 minutes (900000 ms).";

const origin = z
  .string()
  .refine(
    (text) => /^https?:/.test(text) && URL.canParse(text) && new URL(text).origin === text,
    "An origin is a scheme and a host with no path, such as https://app.example.com.",
  );

const people = z.array(z.string().max(64)).max(5_000).nullable();

export const settingsShape = z
  .strictObject({
    access: z.enum(["key", "oauth", "public"]),
    members: people,
    groups: groups.nullable(),
    editors: people,
    paused: z.boolean(),
    allowedOrigins: z.array(origin).max(100),
    logPayloads: z.boolean(),
    logPersonal: z.boolean(),
    privateNetwork: z.boolean(),
    approvedHosts: z.array(allowedHost).max(1_000),
    timeoutMs: z.int().min(100, TIMEOUT).max(limits.maxTimeoutMs, TIMEOUT),
    callsPerMinute: z.int().min(0).max(1_000_000_000),
  })
  .partial();

import * as z from "zod";
import { readQuery } from "@/lib/api/body";
import { serverRoute } from "@/lib/api/route";
import { ruled } from "@/runtime/definition/field-shapes";
import { packageNameFault, packageVersionFault } from "@/runtime/definition/package-identity";

const query = z.object({
  format: z.enum(["npm", "folder", "zip", "mcpb", "json"]).default("npm"),
  version: z.coerce.number("Give the number of a published version, such as 3.").int().positive().optional(),
  packageName: ruled(packageNameFault).optional(),
  packageVersion: ruled(packageVersionFault).optional(),
});

export const GET = serverRoute(async ({ request, studio, server }) => {
  const { fileName, type, bytes } = await studio.exports.make(server, readQuery(request, query));
  const headers = { "content-type": type, "content-disposition": `attachment; filename="${fileName}"` };
  return new Response(bytes as BodyInit, { headers });
});

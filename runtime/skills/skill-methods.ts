import { ProtocolError, ProtocolErrorCode, type Server } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { CacheHint, SkillEntry } from "../definition/types";
import { pageOf } from "../server/paging";

const cursor = z.string().optional();

const normalised = (uri: string): string => URL.parse(uri)?.href ?? uri;

function refuse(message: string): never {
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
}

/** What lies directly in one of a skill's folders. */
function entriesIn(skills: SkillEntry[], folder: string): object[] {
  const prefix = normalised(folder).replace(/\/?$/, "/");
  const inside = skills.flatMap(({ uri, resources }) =>
    prefix.startsWith(uri.replace(/SKILL\.md$/, "")) ? resources.filter((each) => each.uri.startsWith(prefix)) : [],
  );
  const entries = inside.map(({ uri, size }): [string, object] => {
    const [segment = "", deeper] = uri.slice(prefix.length).split("/");
    const entry = { uri: prefix + segment, name: decodeURIComponent(segment) };
    return [segment, deeper === undefined ? { ...entry, size } : { ...entry, mimeType: "inode/directory" }];
  });
  return entries.length > 0 ? [...new Map(entries).values()] : refuse(`There is no folder at ${folder}`);
}

/** The skills extension's own methods. The files themselves are read as resources. */
export function serveSkills(
  server: Server,
  skills: SkillEntry[],
  { ttlMs = 0, cacheScope = "private" }: CacheHint = {},
): void {
  // The 2025 revisions have no cache hints.
  const hints = (): object => ((server.getNegotiatedProtocolVersion() ?? "") >= "2026" ? { ttlMs, cacheScope } : {});
  server.setRequestHandler("skills/list", { params: z.looseObject({ cursor }) }, (params) => {
    const { entries, ...rest } = pageOf(skills, params.cursor);
    return { skills: entries, ...rest, ...hints() };
  });
  server.setRequestHandler("skills/get", { params: z.looseObject({ uri: z.string() }) }, ({ uri }) => ({
    skill: skills.find((each) => each.uri === normalised(uri)) ?? refuse(`There is no skill at ${uri}`),
    ...hints(),
  }));
  server.setRequestHandler(
    "resources/directory/read",
    { params: z.looseObject({ uri: z.string(), cursor }) },
    (params) => {
      const { entries, ...rest } = pageOf(entriesIn(skills, params.uri), params.cursor);
      return { resources: entries, ...rest };
    },
  );
}

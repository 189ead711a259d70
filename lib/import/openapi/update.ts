import { type Merged, merge } from "@/lib/import/updates/merge";
import { originOf } from "@/lib/import/updates/origin";
import type { JsonObject } from "@/runtime/definition/json";
import { OPENAPI_ORIGIN } from "@/runtime/definition/origin";
import type { Definition, Tool } from "@/runtime/definition/types";
import { connectionChanges } from "./connection-changes";
import type { OpenApiImport } from "./convert";

/** What a newer description means for the tools that an earlier one made. */
export interface OpenApiUpdate {
  api: string;
  changed: Merged[];
  /** The draft's tools whose operations are gone. */
  removed: string[];
  /** The import's tools that the draft already has, by their names in the import. */
  present: string[];
  /** The fixed headers that the description has and the draft's API lacks. Its tools no longer send those themselves. */
  headers: JsonObject;
  /** How its address and its sign-in differ from the draft's, which an update leaves alone. */
  notices: string[];
}

export type ComparedDraft = Pick<Definition, "apis" | "allowedHosts" | "env" | "tools" | "files">;

/** Parameters may be renamed without changing what is called. */
const identity = (tool: Tool): string | undefined =>
  originOf(tool, OPENAPI_ORIGIN)?.operation.replace(/\{[^}]*\}/g, "{}");

const apiOf = ({ handler }: Tool): string | undefined => (handler.type === "http" ? handler.api : undefined);

/** Undefined if the draft has no API that this could be a newer description of. */
export function findUpdate(
  draft: ComparedDraft,
  { definition: imported, signIns }: OpenApiImport,
): OpenApiUpdate | undefined {
  const fresh = new Map(imported.tools?.map((tool) => [identity(tool), tool]));
  const known = (draft.tools ?? []).filter(identity);
  const candidates = Object.keys(draft.apis ?? {}).map((api) => {
    // A tool that was converted to code no longer names its API, and is claimed by its operation alone.
    const tools = known.filter(
      (tool) => apiOf(tool) === api || (tool.handler.type !== "http" && fresh.has(identity(tool))),
    );
    return { api, tools, shared: tools.filter((tool) => fresh.has(identity(tool))) };
  });
  // Two APIs can have the same paths, so under another title it must at least be at the same host.
  const isSameHost = (imported.allowedHosts ?? []).slice(0, 1).every((host) => draft.allowedHosts?.includes(host));
  const [best] = candidates
    .filter(({ api, tools, shared }) =>
      api === imported.name ? shared.length > 0 : isSameHost && shared.length > tools.length / 2,
    )
    .sort((a, b) => b.shared.length - a.shared.length);
  if (!best) return undefined;
  const newer = (tool: Tool): Tool => fresh.get(identity(tool)) as Tool;
  return {
    api: best.api,
    changed: best.shared.flatMap((tool) => merge(tool, newer(tool), draft.files)),
    removed: best.tools.filter((tool) => !fresh.has(identity(tool))).map(({ name }) => name),
    present: best.shared.map((tool) => newer(tool).name),
    ...connectionChanges(draft, best.api, imported, signIns),
  };
}

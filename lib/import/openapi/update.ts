import { requiredOf } from "@/runtime/definition/arguments";
import { isObject, type JsonObject, own, pointerSegments } from "@/runtime/definition/json";
import type { Definition, Tool } from "@/runtime/definition/types";
import { fieldsOf, hashOf, ORIGIN, type Origin, originOf, REQUIRED } from "./origin";

/** What a newer description means for the tools that an earlier one made. */
export interface OpenApiUpdate {
  api: string;
  /** Each as it would become. `kept` points to the fields that both sides changed, which stay the author's. */
  changed: { tool: Tool; kept: string[] }[];
  /** The draft's tools whose operations are gone. */
  removed: string[];
  /** The import's tools that the draft already has, by their names in the import. */
  present: string[];
}

/** Parameters may be renamed without changing what is called. */
const identity = (tool: Tool): string | undefined => originOf(tool)?.operation.replace(/\{[^}]*\}/g, "{}");

const apiOf = ({ handler }: Tool): string | undefined => (handler.type === "http" ? handler.api : undefined);

function withField(parent: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const members = new Map(Object.entries(isObject(parent) ? parent : {}));
  const member = withField(members.get(key), rest, value);
  if (member === undefined) members.delete(key);
  else members.set(key, member);
  return Object.fromEntries(members);
}

function setField(tool: Tool, path: string, value: unknown): Tool {
  if (!path.startsWith(`${REQUIRED}/`)) return withField(tool, pointerSegments(path), value) as Tool;
  const name = pointerSegments(path).at(-1) as string;
  const required = [...requiredOf(tool.inputSchema).filter((each) => each !== name), ...(value ? [name] : [])];
  return withField(tool, pointerSegments(REQUIRED), required) as Tool;
}

function merge(mine: Tool, theirs: Tool): OpenApiUpdate["changed"] {
  const [base, next] = [originOf(mine), originOf(theirs)] as [Origin, Origin];
  const [myFields, theirFields] = [fieldsOf(mine), fieldsOf(theirs)];
  // What is gone comes first, since a body of one value may give way to one of several.
  const moved = [...new Set([...Object.keys(base.fields), ...theirFields.keys()])].filter(
    (path) => own(base.fields, path) !== own(next.fields, path),
  );
  const kept: string[] = [];
  let tool = { ...mine, [ORIGIN]: (theirs as unknown as JsonObject)[ORIGIN] } as Tool;
  for (const path of moved) {
    const current = hashOf(myFields.get(path));
    if (current === own(next.fields, path)) continue;
    // An input that the author took away must not come back as a requirement.
    const input = path.replace(REQUIRED, "/inputSchema/properties");
    const isTheAuthors =
      current !== own(base.fields, path) || (own(base.fields, input) !== undefined && !myFields.has(input));
    if (isTheAuthors || (path.startsWith("/handler") && mine.handler.type !== "http")) kept.push(path);
    else tool = setField(tool, path, theirFields.get(path));
  }
  // What the author kept may still use an input that the description has dropped.
  for (const [, name] of JSON.stringify([tool.handler, tool.confirm]).matchAll(/\{\{[#^&{ ]*args\.([\w-]+)/g)) {
    const [input, required] = [`/inputSchema/properties/${name}`, `${REQUIRED}/${name}`];
    if (!myFields.has(input) || fieldsOf(tool).has(input)) continue;
    tool = setField(setField(tool, input, myFields.get(input)), required, myFields.get(required));
    kept.push(input);
  }
  return moved.length > 0 ? [{ tool, kept }] : [];
}

/** Undefined if the draft has no API that this could be a newer description of. */
export function findUpdate(
  draft: Pick<Definition, "apis" | "allowedHosts" | "tools">,
  imported: Definition,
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
      api === imported.name ? tools.length > 0 : isSameHost && shared.length > tools.length / 2,
    )
    .sort((a, b) => b.shared.length - a.shared.length);
  if (!best) return undefined;
  const newer = (tool: Tool): Tool => fresh.get(identity(tool)) as Tool;
  return {
    api: best.api,
    changed: best.shared.flatMap((tool) => merge(tool, newer(tool))),
    removed: best.tools.filter((tool) => !fresh.has(identity(tool))).map(({ name }) => name),
    present: best.shared.map((tool) => newer(tool).name),
  };
}

import { propertiesOf, requiredOf } from "@/runtime/definition/arguments";
import { changedAt, isObject, type JsonObject, own, pointer, pointerSegments } from "@/runtime/definition/json";
import type { Definition, Tool } from "@/runtime/definition/types";
import { inputsRead } from "@/runtime/references/uses";
import { connectionChanges } from "./connection-changes";
import type { OpenApiImport } from "./convert";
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
  /** The fixed headers that the description has and the draft's API lacks. Its tools no longer send those themselves. */
  headers: JsonObject;
  /** How its address and its sign-in differ from the draft's, which an update leaves alone. */
  notices: string[];
}

export type ComparedDraft = Pick<Definition, "apis" | "allowedHosts" | "env" | "tools" | "files">;

/** Parameters may be renamed without changing what is called. */
const identity = (tool: Tool): string | undefined => originOf(tool)?.operation.replace(/\{[^}]*\}/g, "{}");

const apiOf = ({ handler }: Tool): string | undefined => (handler.type === "http" ? handler.api : undefined);

function setField(tool: Tool, path: string, value: unknown): Tool {
  if (!path.startsWith(`${REQUIRED}/`)) return changedAt(tool, pointerSegments(path), () => value);
  const name = pointerSegments(path).at(-1) as string;
  const required = [...requiredOf(tool.inputSchema).filter((each) => each !== name), ...(value ? [name] : [])];
  return changedAt(tool, pointerSegments(REQUIRED), () => required);
}

const inputPath = (name: string): string => pointer("inputSchema", "properties", name);

function readBy(tool: Tool, files: Definition["files"]): Set<string> {
  const path = tool.handler.type === "code" ? tool.handler.file : "";
  const source = own(files, path);
  return inputsRead(
    { kind: "tools", body: tool },
    source === undefined ? undefined : { kind: "files", body: { path, source } },
  );
}

/** An input that the description has dropped stays exactly if the tool still reads it. `kept` is brought up to date. */
function settleDropped(merged: Tool, mine: Tool, theirs: Tool, files: Definition["files"], kept: Set<string>): Tool {
  const [myFields, known] = [fieldsOf(mine), (originOf(mine) as Origin).fields];
  const offered = Object.keys(propertiesOf(theirs.inputSchema));
  const dropped = Object.keys(propertiesOf(mine.inputSchema)).filter(
    (name) => own(known, inputPath(name)) !== undefined && !offered.includes(name),
  );
  const added = offered.filter((name) => own(known, inputPath(name)) === undefined);
  const read = readBy(merged, files);
  return dropped.reduce((tool, name) => {
    const [path, required] = [inputPath(name), REQUIRED + pointer(name)];
    if (read.has(name) || read.has("")) {
      kept.add(path);
      return setField(setField(tool, path, myFields.get(path)), required, myFields.get(required));
    }
    const old = myFields.get(path);
    const wasEdited = kept.delete(path);
    kept.delete(required);
    const without = setField(setField(tool, path, undefined), required, undefined);
    // One that goes as one comes was renamed, so the author's words for it move over.
    if (!wasEdited || dropped.length > 1 || added.length !== 1 || !isObject(old) || !old.description) return without;
    return changedAt(without, pointerSegments(`${inputPath(added[0] as string)}/description`), () => old.description);
  }, merged);
}

function merge(mine: Tool, theirs: Tool, files: Definition["files"]): OpenApiUpdate["changed"] {
  const [base, next] = [originOf(mine), originOf(theirs)] as [Origin, Origin];
  const [myFields, theirFields] = [fieldsOf(mine), fieldsOf(theirs)];
  // What is gone comes first, since a body of one value may give way to one of several.
  const moved = [...new Set([...Object.keys(base.fields), ...theirFields.keys()])].filter(
    (path) => own(base.fields, path) !== own(next.fields, path),
  );
  const kept = new Set<string>();
  let tool = { ...mine, [ORIGIN]: (theirs as unknown as JsonObject)[ORIGIN] } as Tool;
  for (const path of moved) {
    const current = hashOf(myFields.get(path));
    if (current === own(next.fields, path)) continue;
    // An input that the author took away must not come back as a requirement.
    const input = path.replace(REQUIRED, "/inputSchema/properties");
    const isTheAuthors =
      current !== own(base.fields, path) || (own(base.fields, input) !== undefined && !myFields.has(input));
    if (isTheAuthors || (path.startsWith("/handler") && mine.handler.type !== "http")) kept.add(path);
    else tool = setField(tool, path, theirFields.get(path));
  }
  if (moved.length === 0) return [];
  return [{ tool: settleDropped(tool, mine, theirs, files, kept), kept: [...kept] }];
}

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

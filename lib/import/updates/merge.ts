// Takes a source's changes into an imported item, and keeps what the author has edited.

import { propertiesOf, requiredOf } from "@/runtime/definition/arguments";
import { changedAt, isObject, type JsonObject, own, pointer, pointerSegments } from "@/runtime/definition/json";
import { originKeyOf } from "@/runtime/definition/origin";
import type { Definition, Tool } from "@/runtime/definition/types";
import { inputsRead } from "@/runtime/references/uses";
import { fieldsOf, hashOf, type Origin, originOf, REQUIRED } from "./origin";

/** `kept` points to the fields that both sides changed, which stay the author's. */
export interface Merged {
  tool: Tool;
  kept: string[];
}

/** All that an item has is the author's, if it was not imported. */
const NO_ORIGIN: Origin = { operation: "", fields: {} };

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
  const [myFields, known] = [fieldsOf(mine), (originOf(mine) ?? NO_ORIGIN).fields];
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

/** Gives the tool as it would become, unless its source has not changed. A resource or a prompt is merged in the same way. */
export function merge(mine: Tool, theirs: Tool, files: Definition["files"]): Merged[] {
  const [base, next] = [originOf(mine) ?? NO_ORIGIN, originOf(theirs) as Origin];
  const key = originKeyOf(theirs) as string;
  const [myFields, theirFields] = [fieldsOf(mine), fieldsOf(theirs)];
  // What is gone comes first, since a body of one value may give way to one of several.
  const moved = [...new Set([...Object.keys(base.fields), ...theirFields.keys()])].filter(
    (path) => own(base.fields, path) !== own(next.fields, path),
  );
  const kept = new Set<string>();
  let tool = { ...mine, [key]: (theirs as unknown as JsonObject)[key] } as Tool;
  for (const path of moved) {
    const current = hashOf(myFields.get(path));
    if (current === own(next.fields, path)) continue;
    // An input that the author took away must not come back as a requirement.
    const input = path.replace(REQUIRED, "/inputSchema/properties");
    const isTheAuthors =
      current !== own(base.fields, path) || (own(base.fields, input) !== undefined && !myFields.has(input));
    if (isTheAuthors || (path.startsWith("/handler") && mine.handler.type !== theirs.handler.type)) kept.add(path);
    else tool = setField(tool, path, theirFields.get(path));
  }
  if (moved.length === 0) return [];
  return [{ tool: settleDropped(tool, mine, theirs, files, kept), kept: [...kept] }];
}

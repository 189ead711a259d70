import { importedFile } from "../definition/imports";
import { type Part, partName } from "../definition/rows";
import type { ItemList } from "../definition/types";
import { referencesIn } from "./in-parts";
import type { Reference, ReferenceKind } from "./reference";

/** Something that can be named. An input belongs to one item, and a field inside an input is `within` others. */
export type Target =
  | { kind: Exclude<ReferenceKind, "input">; name: string }
  | { kind: "input"; name: string; item: Part<ItemList>; within?: string[] };

export interface Use<P extends Part> {
  part: P;
  reference: Reference;
}

export const isItem = <P extends Part>(part: P): part is P & Part<ItemList> =>
  part.kind === "tools" || part.kind === "resources" || part.kind === "prompts";

/** Whether it is a saved test of this item, or an eval that expects it. */
export function isTestOf({ kind, body }: Part<ItemList>, test: Part): boolean {
  if (test.kind === "evals") return kind === "tools" && test.body.tool === body.name;
  if (test.kind !== "tests") return false;
  return kind === "resources"
    ? body.uri !== undefined && test.body.resource === body.uri
    : test.body[kind === "tools" ? "tool" : "prompt"] === body.name;
}

/** The items whose handler this file is. */
export const handledBy = <P extends Part>(parts: readonly P[], path: string): (P & Part<ItemList>)[] =>
  parts.filter(isItem).filter(({ body: { handler } }) => handler.type === "code" && handler.file === path);

/** The parts in which an input's name means this item's. Code that handles several items belongs to none of them. */
function scopeOf<P extends Part>(parts: readonly P[], item: Part<ItemList>): P[] {
  const { handler } = item.body;
  const file = handler.type === "code" && handledBy(parts, handler.file).length === 1 ? handler.file : undefined;
  return parts.filter(
    (part) => part.body === item.body || isTestOf(item, part) || (part.kind === "files" && part.body.path === file),
  );
}

/** This spares reading the code of files that cannot name the target. */
function mayName(part: Part, { kind, name }: Target): boolean {
  if (part.kind !== "files" || kind === "input") return true;
  const { source } = part.body;
  return kind === "file"
    ? /["']\.\.?[/"']/.test(source)
    : source.includes(name) || source.includes(JSON.stringify(name));
}

/** Every place that names the target. */
export function usesOf<P extends Part>(parts: readonly P[], target: Target): Use<P>[] {
  const paths = new Set(parts.filter(({ kind }) => kind === "files").map(partName));
  const within = JSON.stringify((target.kind === "input" && target.within) || []);
  const names = (part: P, reference: Reference): boolean => {
    if (reference.kind !== target.kind || JSON.stringify(reference.within ?? []) !== within) return false;
    const isImport = reference.kind === "file" && part.kind === "files";
    const name = isImport ? importedFile(partName(part), reference.name, (path) => paths.has(path)) : reference.name;
    return name === target.name;
  };
  const usesIn = (among: readonly P[], named: Target, ofTool?: string): Use<P>[] =>
    among
      .filter((part) => mayName(part, named))
      .flatMap((part) =>
        referencesIn(part).flatMap((reference) =>
          reference.ofTool === ofTool && names(part, reference) ? [{ part, reference }] : [],
        ),
      );
  if (target.kind !== "input") return usesIn(parts, target);
  const { kind, body } = target.item;
  const callers = kind === "tools" ? parts.filter((part) => part.kind === "files") : [];
  return [
    ...usesIn(scopeOf(parts, target.item), target),
    ...usesIn(callers, { kind: "tool", name: body.name }, body.name),
  ];
}

/** The names of the inputs that an item's handler and question read. It has "" if they may read any. */
export function inputsRead(item: Part<ItemList>, file: Part<"files"> | undefined): Set<string> {
  const references = [...referencesIn(item), ...(file ? referencesIn(file) : [])];
  return new Set(
    references
      .filter(({ kind, within = [], isKey, ofTool }) => kind === "input" && within.length === 0 && !isKey && !ofTool)
      .map(({ name }) => name),
  );
}

/** The files that may read an input in a way that cannot be followed: they hold its name, and it may have been handed on to them. */
export function unfollowedReaders(
  parts: readonly Part[],
  { item, name, within = [] }: Target & { kind: "input" },
): string[] {
  const { handler } = item.body;
  const files = new Map(parts.flatMap((part) => (part.kind === "files" ? [[part.body.path, part] as const] : [])));
  const file = handler.type === "code" ? files.get(handler.file) : undefined;
  if (
    !file ||
    (within.length === 0 && !inputsRead(item, file).has("") && handledBy(parts, file.body.path).length === 1)
  )
    return [];
  const imported = referencesIn(file).flatMap(({ kind, name: specifier }) =>
    kind === "file" ? (importedFile(file.body.path, specifier, (path) => files.has(path)) ?? []) : [],
  );
  return [...new Set([file.body.path, ...imported])].filter((path) =>
    files
      .get(path)
      ?.body.source.split(/[^\w$-]+/)
      .includes(name),
  );
}

import { importedFile, specifierFor } from "../definition/imports";
import { changedAt, isObject, type JsonObject } from "../definition/json";
import { type Part, partName } from "../definition/rows";
import type { Item } from "../definition/types";
import { withRenamedInput } from "../handlers/mcp/kind";
import { referencesIn } from "./in-parts";
import type { Reference } from "./reference";
import { type Target, type Use, usesOf } from "./uses";

const spelled = ({ spell }: Reference, name: string): string | undefined => (spell ? spell(name) : name);

/** `body` with another name at each of these references. */
function rewritten<Body>(body: Body, changes: [Reference, name: string][]): Body {
  // Later spans go first, so that the earlier ones stay where they were.
  const places = new Map(changes.map((change) => [JSON.stringify([change[0].path, change[0].span]), change]));
  const ordered = [...places.values()].sort(([a], [b]) => (b.span?.[0] ?? 0) - (a.span?.[0] ?? 0));
  return ordered.reduce((changed, [reference, name]) => {
    const { path, span, isKey } = reference;
    const text = spelled(reference, name);
    if (text === undefined) return changed;
    if (!isKey)
      return changedAt(changed, path, (old) =>
        span ? String(old).slice(0, span[0]) + text + String(old).slice(span[1]) : text,
      );
    return changedAt(changed, path.slice(0, -1), (members) =>
      Object.fromEntries(
        Object.entries(members as JsonObject).map(([key, value]) => [key === path.at(-1) ? name : key, value]),
      ),
    );
  }, body);
}

/** A place that names the target, and that could not hold this name. */
export function obstacleTo<P extends Part>(parts: readonly P[], target: Target, name: string): Use<P> | undefined {
  return usesOf(parts, target).find(({ reference }) => spelled(reference, name) === undefined);
}

/** The parts, with every reference to the target following it to `name`. A part that has none stays the object that it was. */
export function followRename<P extends Part>(parts: readonly P[], target: Target, name: string): P[] {
  const changes = new Map<P, [Reference, string][]>();
  for (const { part, reference } of name === target.name ? [] : usesOf(parts, target)) {
    const isImport = target.kind === "file" && part.kind === "files";
    const text = isImport ? specifierFor(part.body.path, name, reference.name) : name;
    changes.set(part, [...(changes.get(part) ?? []), [reference, text]]);
  }
  const isOwnInput = (part: P): boolean =>
    target.kind === "input" && !target.within?.length && part.body === target.item.body && name !== target.name;
  return parts.map((part) => {
    const followed = changes.has(part) ? rewritten(part.body, changes.get(part) ?? []) : part.body;
    const body = isOwnInput(part) ? withRenamedInput(followed as Item, target.name, name) : followed;
    return body === part.body ? part : { ...part, body };
  });
}

/** The parts, with a file at its new path. Handlers and imports follow it, and its own imports still lead where they did. */
export function moveFile<P extends Part>(parts: readonly P[], from: string, to: string): P[] {
  const paths = new Set(parts.filter(({ kind }) => kind === "files").map(partName));
  const exists = (path: string): boolean => paths.has(path);
  return followRename(parts, { kind: "file", name: from }, to).map((part) => {
    if (part.kind !== "files" || part.body.path !== from) return part;
    const imports = referencesIn(part).flatMap((reference): [Reference, string][] => {
      const file = reference.kind === "file" && importedFile(from, reference.name, exists);
      const isLost = file && file !== importedFile(to, reference.name, exists);
      return isLost ? [[reference, specifierFor(to, file, reference.name)]] : [];
    });
    return { ...part, body: { ...rewritten(part.body, imports), path: to } };
  });
}

/** What stands for the input alone, and so has no meaning without it: a key, or an entry that is just its placeholder. */
function isOnlyFor({ kind, body }: Part, { path, isKey, written, within = [] }: Reference): boolean {
  if (isKey || (path[0] === "handler" && path[1] === "inputs")) return true;
  const isEntry = path.length > 2 && /^(query|headers|cookies|body)$/.test(path[1] as string) && kind !== "files";
  const parent = path.slice(0, -1).reduce<unknown>((value, key) => (value as JsonObject)[key], body);
  const text = isEntry && isObject(parent) ? String(parent[path.at(-1) as string]) : "";
  return text.replace(/\s/g, "") === written && written.split(".").length === within.length + 2;
}

/** The parts, without what stood only for an input that is removed. Its other uses stay, and are problems. */
export function followRemoval<P extends Part>(parts: readonly P[], target: Target & { kind: "input" }): P[] {
  const going = usesOf(parts, target).filter(({ part, reference }) => isOnlyFor(part, reference));
  return parts.map((part) => {
    const paths = going.filter((use) => use.part === part).map(({ reference }) => reference.path);
    const body = paths.reduce((changed, path) => changedAt(changed, path, () => undefined), part.body);
    return paths.length > 0 ? { ...part, body } : part;
  });
}

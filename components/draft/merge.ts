import { propertiesOf } from "@/runtime/definition/arguments";
import { isObject, isSameJson, type JsonObject } from "@/runtime/definition/json";
import { hunksOf, mergeText } from "./merge-text";

export type Side = "mine" | "theirs";

export interface Merged {
  value: unknown;
  /** The paths of the fields that both sides changed, each in its own way. They have the winner's value. */
  overlaps: string[][];
}

/** A member of an object or an entry of a list. An entry that is known by nothing but its place has no key. */
interface Member {
  key?: string;
  value: unknown;
}

/** Members by their identities, which are the same on each side for what is the same thing. */
type Members = Map<string, Member>;

function membersOf(container: unknown): Member[] {
  if (!Array.isArray(container))
    return Object.entries((container ?? {}) as JsonObject).flatMap(([key, value]) =>
      value === undefined ? [] : [{ key, value }],
    );
  return container.map((value) => {
    const name = isObject(value) ? value.name : value;
    return { key: typeof name === "string" ? name : undefined, value };
  });
}

const hasKeys = (members: Member[]): boolean =>
  new Set(members.map(({ key }) => key).filter((key) => key !== undefined)).size === members.length;

/** The same content under another key, in the same place, was renamed. */
function isRenamed(old: Member, next: Member): boolean {
  const content = ({ key, value }: Member): unknown =>
    isObject(value) && value.name === key ? { ...value, name: "" } : value;
  return isSameJson(content(old), content(next));
}

function byKey(base: Member[], side: Member[]): Members {
  const [places, kept] = [new Map(base.map(({ key }, index) => [key, index])), new Set(side.map(({ key }) => key))];
  return new Map(
    side.map((member, index) => {
      const old = base.length === side.length ? base[index] : undefined;
      const place = places.get(member.key) ?? (old && !kept.has(old.key) && isRenamed(old, member) ? index : undefined);
      return [place === undefined ? `+${member.key}` : String(place), member];
    }),
  );
}

/** Entries that stand where as many others went are taken for those, edited. */
function byPlace(base: Member[], side: Member[]): Members {
  const ids = base.map((_member, index) => String(index));
  const values = (members: Member[]): string[] => members.map(({ value }) => JSON.stringify(value));
  for (const { start, end, added } of hunksOf(values(base), values(side)).toReversed())
    ids.splice(
      start,
      end - start,
      ...added.map((json, index) =>
        added.length === end - start ? String(start + index) : `+${start}/${index}/${json}`,
      ),
    );
  return new Map(side.map(({ value }, index) => [ids[index] as string, { value }]));
}

/** The order of the side that reordered, if one did. What only the other side has follows what it follows there. */
function mergedOrder(mine: string[], theirs: string[]): string[] {
  const places = mine.filter((id) => !id.startsWith("+")).map(Number);
  const reordered = places.some((place, index) => place < (places[index - 1] ?? 0));
  const [order, other] = reordered ? [[...mine], theirs] : [[...theirs], mine];
  for (const [index, id] of other.entries())
    if (!order.includes(id)) order.splice(order.indexOf(other[index - 1] as string) + 1, 0, id);
  return order;
}

/** A handler or a sign-in of one type has nothing in common with one of another. */
function isOneUnit(path: string[], values: unknown[]): boolean {
  const types = new Set(values.filter(isObject).map(({ type }) => type));
  return /^(handler|auth)$/.test(path.at(-1) ?? "") && types.size > 1;
}

/** A schema names its fields again in `required`, so a field that one side renamed gets its new name there on every side. */
function withRenamesRequired(sides: unknown[]): unknown[] {
  const [base, ...edited] = sides.map((side) => membersOf(propertiesOf(side))) as [Member[], ...Member[][]];
  const renames = edited
    .flatMap((side) => [...byKey(base, side)].map(([id, { key }]) => [base[Number(id)]?.key, key] as const))
    .filter(([from, to]) => from !== undefined && from !== to);
  const names = new Map(renames);
  // Two renames of one field overlap, and then each side keeps its own.
  if (names.size === 0 || names.size < renames.length) return sides;
  return sides.map((side) =>
    isObject(side) && Array.isArray(side.required)
      ? { ...side, required: side.required.map((name) => names.get(name) ?? name) }
      : side,
  );
}

/** Merges two edits of a JSON value field by field, and two edits of a text line by line. */
export function merge(base: unknown, mine: unknown, theirs: unknown, winner: Side): Merged {
  const overlaps: string[][] = [];

  const members = (sides: Member[][], path: string[]): Member[] => {
    const identify = sides.every(hasKeys) ? byKey : byPlace;
    const [was, ours, others] = sides.map((side) => identify(sides[0] as Member[], side)) as [
      Members,
      Members,
      Members,
    ];
    const merged = mergedOrder([...ours.keys()], [...others.keys()]).flatMap((id) => {
      const [old, my, their] = [was.get(id), ours.get(id), others.get(id)];
      const at = [...path, (my ?? their)?.key ?? id];
      const stays = my ?? their;
      if (old && !(my && their) && stays?.key !== old.key) {
        // One side renamed what the other deleted.
        overlaps.push(path);
        return (winner === "mine" ? my : their) ?? [];
      }
      const value = visit(old?.value, my?.value, their?.value, at);
      const key = my && their ? (visit(old?.key, my.key, their.key, at) as string | undefined) : stays?.key;
      return value === undefined ? [] : [{ key, value }];
    });
    if (identify === byPlace || hasKeys(merged)) return merged;
    // One side renamed a member to the key that the other gave a new one.
    overlaps.push(path);
    return sides[winner === "mine" ? 1 : 2] as Member[];
  };

  const visit = (was: unknown, my: unknown, their: unknown, path: string[]): unknown => {
    if (isSameJson(my, was) || isSameJson(my, their)) return their;
    if (isSameJson(their, was)) return my;
    const sides = [was, my, their];
    if (sides.every((side) => side === undefined || Array.isArray(side))) {
      const list = members(
        sides.map((side) => membersOf(side ?? [])),
        path,
      ).map(({ value }) => value);
      return list.length > 0 || (my && their) ? list : undefined;
    }
    if (isObject(was ?? {}) && isObject(my) && isObject(their) && !isOneUnit(path, sides))
      return Object.fromEntries(
        members(withRenamesRequired(sides).map(membersOf), path).map(({ key, value }) => [key, value]),
      );
    const [won, lost] = winner === "mine" ? [my, their] : [their, my];
    const merged = sides.every((side) => typeof side === "string")
      ? mergeText(was as string, won as string, lost as string)
      : undefined;
    if (merged?.overlaps !== false) overlaps.push(path);
    return merged ? merged.text : won;
  };

  return { value: visit(base, mine, theirs, []), overlaps };
}

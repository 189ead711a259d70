import { freeName } from "@/runtime/definition/names";
import { type Part, partName, type Row, type RowKind } from "@/runtime/definition/rows";
import { ITEM_NOUNS, type Resource } from "@/runtime/definition/types";
import { followRename, moveFile } from "@/runtime/references/rewrite";
import { isItem } from "@/runtime/references/uses";
import type { ItemRow } from "./edits";

export function namesOf(rows: Row[], kind: RowKind): string[] {
  return rows.filter((row) => row.kind === kind).map(partName);
}

/** `path`, or the first like it with a number that no file has in any case. */
export function freePath(rows: Row[], path: string): string {
  const [, stem = "", extension = ""] = /^(.*?)(\.\w+)?$/s.exec(path) ?? [];
  const taken = new Set(namesOf(rows, "files").map((each) => each.toLowerCase()));
  let free = path;
  for (let number = 2; taken.has(free.toLowerCase()); number++) free = `${stem}_${number}${extension}`;
  return free;
}

const addressKey = ({ uri }: Resource): "uri" | "uriTemplate" => (uri === undefined ? "uriTemplate" : "uri");

/** `word` goes after the first name in the address, or before a variable that stands in that name's place. */
export function freeAddress(rows: Row[], resource: Resource, word: string): Pick<Resource, "uri" | "uriTemplate"> {
  const key = addressKey(resource);
  const taken = rows.flatMap((row) => (row.kind === "resources" ? [row.body[key]] : []));
  const [, scheme = "", name = "", rest = ""] = /^([^:{]*:\/*)?([^/{?#]*)(.*)$/s.exec(resource[key] ?? "") ?? [];
  let address = resource[key];
  for (let number = 1; taken.includes(address); number++) {
    const mark = number === 1 ? word : `${word}-${number}`;
    address = scheme + (name ? `${name}-${mark}` : mark) + (/^\{[^/?#&]/.test(rest) && !name ? "/" : "") + rest;
  }
  return { [key]: address };
}

const withFields = (rows: Row[], id: string, fields: object): Row[] =>
  rows.map((row) => (row.id === id ? ({ ...row, body: { ...row.body, ...fields } } as Row) : row));

/** The rows, with an item under a new name that its tests and its handler's type follow. */
export const withName = (rows: Row[], { id, kind, body }: ItemRow, name: string): Row[] =>
  withFields(followRename(rows, { kind: ITEM_NOUNS[kind], name: body.name }, name), id, { name });

/** What no two rows of a kind may share. */
export function uniqueKeys(part: Part): string[] {
  if (part.kind === "files") return [`files ${part.body.path.normalize().toLowerCase()}`];
  if (!isItem(part)) return [];
  const address = part.kind === "resources" ? [`${addressKey(part.body)} ${part.body[addressKey(part.body)]}`] : [];
  return [`${part.kind} ${part.body.name}`, ...address];
}

/** Gives `row` a name, path or address that none of `others` has. Only what is in `kin` follows it. */
export function makeWay(kin: Row[], row: Row, others: Row[]): Row[] {
  if (row.kind === "files") return moveFile(kin, row.body.path, freePath(others, row.body.path));
  if (!isItem(row)) return kin;
  const renamed = withName(kin, row, freeName(row.body.name, namesOf(others, row.kind)));
  if (row.kind !== "resources") return renamed;
  const address = freeAddress(others, row.body, "new");
  const followed =
    row.body.uri && address.uri
      ? followRename(renamed, { kind: "resource", name: row.body.uri }, address.uri)
      : renamed;
  return withFields(followed, row.id, address);
}

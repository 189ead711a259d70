import { deletion, type Edit, editsBetween, handlerFileRow, type ItemRow, newRowId } from "@/components/draft/edits";
import { freeAddress, freePath, namesOf, withName } from "@/components/draft/names";
import { freeName, labelFault, toolNameFault } from "@/runtime/definition/names";
import { withoutOrigin } from "@/runtime/definition/origin";
import type { Row } from "@/runtime/definition/rows";
import { ITEM_NOUNS, type Item, type Tool } from "@/runtime/definition/types";
import { followRename, moveFile } from "@/runtime/references/rewrite";
import { isItem, isTestOf, usesOf } from "@/runtime/references/uses";
import { codeFile, EMPTY_HANDLERS, fileFor } from "./starting-handlers";

// What each action in the workbench does to a draft's rows. Where one adds an item, its first edit is the row to show.

export const withFields = (row: ItemRow, fields: object): Edit =>
  ({ ...row, body: { ...row.body, ...fields } }) as Edit;

function viewFileRow(rows: Row[], row: ItemRow): Row<"files"> | undefined {
  const view = row.kind === "tools" ? row.body.view : undefined;
  return rows.find(
    (each): each is Row<"files"> => each.kind === "files" && view?.type === "code" && each.body.path === view.file,
  );
}

/** An item's code, if nothing else names that file. */
export const ownFile = (rows: Row[], row: ItemRow): Row<"files"> | undefined =>
  ifOwn(rows, row, handlerFileRow(rows, row.body));

function ifOwn(rows: Row[], row: ItemRow, file: Row<"files"> | undefined): Row<"files"> | undefined {
  const isOthers = ({ part }: { part: Row }): boolean => part.id !== row.id && part !== file;
  return file && !usesOf(rows, { kind: "file", name: file.body.path }).some(isOthers) ? file : undefined;
}

export type NewItem = "tool" | "request" | "resource" | "template" | "prompt" | "file";

export function addItem(rows: Row[], what: NewItem, serverName: string): Edit[] {
  const id = newRowId();
  if (what === "file")
    return [{ id, kind: "files", body: { path: freePath(rows, "shared.ts"), source: "export {};\n" } }];
  if (what === "tool") {
    const name = freeName("new_tool", namesOf(rows, "tools"));
    const file = freePath(rows, fileFor("tools", name));
    const body = {
      name,
      description: undefined,
      inputSchema: { type: "object", properties: {} },
      handler: { type: "code", file },
    } as const;
    return [{ id, kind: "tools", body }, codeFile("tools", name, file)];
  }
  if (what === "request") {
    // Most servers have one API, and their requests belong to it.
    const [api] = Object.keys(rows.find((row) => row.kind === "head")?.body.apis ?? {});
    const name = freeName("new_tool", namesOf(rows, "tools"));
    return [{ id, kind: "tools", body: { name, handler: { type: "http", api, ...EMPTY_HANDLERS.http } } }];
  }
  if (what === "prompt") {
    const name = freeName("new_prompt", namesOf(rows, "prompts"));
    return [
      { id, kind: "prompts", body: { name, handler: { type: "messages", messages: [{ role: "user", text: "" }] } } },
    ];
  }
  const addresses = rows.flatMap((row) =>
    row.kind === "resources" ? [row.body.uri ?? row.body.uriTemplate ?? ""] : [],
  );
  const scheme = /^\d/.test(serverName) ? `mcp-${serverName}` : serverName;
  const base = freeName(
    `${scheme}://${what === "resource" ? "document" : "items"}`,
    addresses.map((each) => each.replace("/{id}", "")),
    "-",
  );
  const address = what === "resource" ? { uri: base } : { uriTemplate: `${base}/{id}` };
  const name = freeName(`new_${what}`, namesOf(rows, "resources"));
  return [{ id, kind: "resources", body: { name, ...address, handler: { type: "text", text: "" } } }];
}

export function itemNameFault(rows: Row[], { kind, body }: ItemRow, next: string): string | undefined {
  if (namesOf(rows, kind).includes(next)) return `There is already a ${ITEM_NOUNS[kind]} with this name.`;
  if (kind !== "tools") return labelFault(next);
  const [fault, joined] = [toolNameFault(next), next.trim().replace(/\s+/g, "_")];
  if (!fault || toolNameFault(joined)) return fault;
  const isFree = joined === body.name || !namesOf(rows, kind).includes(joined);
  return `A name has no spaces.${isFree ? ` Try ${joined}.` : ""}`;
}

/** What names the item follows it, and so does a file that was named after it. */
export function renameItem(rows: Row[], row: ItemRow, name: string): Edit[] {
  const renamed = withName(rows, row, name);
  const file = handlerFileRow(rows, row.body);
  const isNamedAfterIt =
    file?.body.path.replace(/_\d+\.ts$/, ".ts") === fileFor(row.kind, row.body.name) ||
    file?.body.path === fileFor(row.kind, row.body.name);
  if (!file || !isNamedAfterIt || !ownFile(rows, row)) return editsBetween(rows, renamed);
  const path = freePath(
    rows.filter((each) => each !== file),
    fileFor(row.kind, name),
  );
  return editsBetween(rows, moveFile(renamed, file.body.path, path));
}

export const renameFile = (rows: Row[], file: Row<"files">, path: string): Edit[] =>
  editsBetween(rows, moveFile(rows, file.body.path, path));

/** The copy's code is its own, in the same folder, so that its imports still hold. */
export function duplicateItem(rows: Row[], row: ItemRow): Edit[] {
  const name = freeName(`${row.body.name.slice(0, 118)}_copy`, namesOf(rows, row.kind));
  const address = row.kind === "resources" && freeAddress(rows, row.body, "copy");
  // A copy has no former names, and does not follow the description that its original was imported from.
  const body = withoutOrigin({ ...row.body, name, ...address, aliases: undefined } as Item);
  const copies: Extract<Edit, { kind: "files" }>[] = [];
  function copyOf(file: Row<"files">, stem: string): string {
    const path = freePath(
      rows,
      file.body.path.replace(/[^/]*?(\.(tsx|jsx|html))?$/, (_, ending = ".ts") => stem + ending),
    );
    const [retyped = file] = followRename([file], { kind: ITEM_NOUNS[row.kind], name: row.body.name }, name);
    copies.push({ id: newRowId(), kind: "files", body: { path, source: retyped.body.source } });
    return path;
  }
  const [stem, file, view] = [name.replace(/[^\w-]+/g, "_"), handlerFileRow(rows, row.body), viewFileRow(rows, row)];
  if (file) Object.assign(body, { handler: { type: "code", file: copyOf(file, stem) } });
  if (view) Object.assign(body, { view: { ...(row.body as Tool).view, file: copyOf(view, `${stem}_view`) } });
  return [{ id: newRowId(), kind: row.kind, body } as Edit, ...copies];
}

/** An item takes its own code, its tests and its evals along. */
export function deleteRow(rows: Row[], row: Row): Edit[] {
  if (!isItem(row)) return [deletion(row)];
  const files = [ownFile(rows, row), ifOwn(rows, row, viewFileRow(rows, row))].flatMap((file) => file ?? []);
  return [row, ...files, ...rows.filter((each) => isTestOf(row, each))].map(deletion);
}

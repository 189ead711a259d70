import type { Problem, SourceLocation } from "@/components/api/types";
import { pointerSegments } from "@/runtime/definition/json";
import { partName, ROW_KINDS, type Row } from "@/runtime/definition/rows";
import { handledBy, isItem } from "@/runtime/references/uses";

/** Every item has its own URL. */
export function rowHref(serverName: string, row: Row): string {
  const name = partName(row);
  const tail = row.kind === "files" ? name.split("/").map(encodeURIComponent).join("/") : encodeURIComponent(name);
  return `/servers/${serverName}/build/${row.kind === "head" ? "about" : `${row.kind}/${tail}`}`;
}

/** The item whose handler a file is, or else the file itself. */
export function rowForFile(rows: Row[], path: string): Row | undefined {
  return handledBy(rows, path)[0] ?? rows.find((row) => row.kind === "files" && row.body.path === path);
}

export function locationHref(
  serverName: string,
  rows: Row[],
  { file, line, column }: SourceLocation,
): string | undefined {
  const row = rowForFile(rows, file);
  return row && `${rowHref(serverName, row)}#L${line}:${column}`;
}

/** Finds the row that a JSON Pointer into the definition leads to. There is none for `env` or `allowedHosts`. */
export function rowFinder(rows: Row[]): (path: Problem["path"]) => Row | undefined {
  const lists = new Map<string | undefined, Row[]>(
    ROW_KINDS.map((kind) => [kind, rows.filter((row) => row.kind === kind)]),
  );
  return (path) => {
    const [kind, key = ""] = pointerSegments(path);
    if (kind === "instructions") return lists.get("head")?.[0];
    return kind === "files" ? rowForFile(rows, key) : lists.get(kind)?.[Number(key || Number.NaN)];
  };
}

/** The items and shared files. A handler's own file is edited with its item. */
export function listedRows(rows: Row[]): Row[] {
  const handlers = new Set(rows.filter(isItem).map(({ body: { handler } }) => handler.type === "code" && handler.file));
  return rows.filter((row) => isItem(row) || (row.kind === "files" && !handlers.has(row.body.path)));
}

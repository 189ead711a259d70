import type { Problem, SourceLocation } from "@/components/api/types";
import { pointerSegments } from "@/runtime/definition/json";
import { partName, type Row } from "@/runtime/definition/rows";
import { itemsUsing } from "./item-edits";

/** Every item has its own URL. */
export function rowHref(serverName: string, row: Row): string {
  const name = partName(row);
  const tail = row.kind === "files" ? name.split("/").map(encodeURIComponent).join("/") : encodeURIComponent(name);
  return `/servers/${serverName}/build/${row.kind === "head" ? "about" : `${row.kind}/${tail}`}`;
}

/** The item whose handler a file is, or else the file itself. */
export function rowForFile(rows: Row[], path: string): Row | undefined {
  return itemsUsing(rows, path)[0] ?? rows.find((row) => row.kind === "files" && row.body.path === path);
}

export function locationHref(
  serverName: string,
  rows: Row[],
  { file, line, column }: SourceLocation,
): string | undefined {
  const row = rowForFile(rows, file);
  return row && `${rowHref(serverName, row)}#L${line}:${column}`;
}

/** The row that a JSON Pointer into the definition leads to. There is none for `env` or `allowedHosts`. */
export function rowAt(rows: Row[], path: Problem["path"]): Row | undefined {
  const [kind, key = ""] = pointerSegments(path);
  return kind === "files" ? rowForFile(rows, key) : rows.filter((row) => row.kind === kind)[Number(key || Number.NaN)];
}

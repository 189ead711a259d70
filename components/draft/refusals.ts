import type { ApiError } from "@/components/api/client";
import { pointerSegments } from "@/runtime/definition/json";
import { partName, ROW_KINDS, type Row } from "@/runtime/definition/rows";
import { withEdits } from "./edits";
import type { SavedRows } from "./reconcile";
import type { UnsavedEdit } from "./unsaved-edits";

function rowAt(rows: Row[], path: string): Row | undefined {
  const [list, key] = pointerSegments(path);
  const kind = ROW_KINDS.find((each) => each === list) ?? "head";
  const ofKind = rows.filter((row) => row.kind === kind);
  if (kind === "head") return path ? ofKind[0] : undefined;
  return kind === "files" ? ofKind.find((row) => partName(row) === key) : ofKind[Number(key)];
}

/** The families among `sent` that a refusal is about. One that points at none of them is about all. */
export function refusedFamilies(sent: UnsavedEdit[], saved: SavedRows, { issues }: ApiError): string[] {
  const rows = withEdits(saved.values(), sent);
  const ids = new Set(issues.map(({ path }) => rowAt(rows, path)?.id));
  const blamed = sent.filter(({ id }) => ids.has(id));
  return (blamed.length > 0 ? blamed : sent).map(({ family }) => family);
}
